export default {
  roots: ['<rootDir>/test'],
  testMatch: ['**/*.spec.ts'],
  // These install from a registry: `npm run test:package` runs them.
  testPathIgnorePatterns: ['<rootDir>/test/package/'],
  extensionsToTreatAsEsm: ['.ts'],
  moduleNameMapper: { '^(\\.{1,2}/.*)\\.js$': '$1' },
  transform: { '\\.ts$': ['ts-jest', { useESM: true, tsconfig: 'test/tsconfig.json' }] },
  globalSetup: './test/support/global-setup.mjs',
  globalTeardown: './test/support/global-teardown.mjs',
  // Each test file runs several servers, so one file at a time keeps a small machine busy.
  maxWorkers: 1,
  testTimeout: 120_000,
};
