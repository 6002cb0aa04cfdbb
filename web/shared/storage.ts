/** One stored value. Browsers that block storage throw on any use of it; the pages work without. */
export function remembered(area: 'localStorage' | 'sessionStorage', key: string) {
  const attempt = <T>(use: (storage: Storage) => T): T | null => {
    try {
      return use(window[area]);
    } catch {
      return null;
    }
  };
  return {
    get: () => attempt((storage) => storage.getItem(key)),
    set: (value: string) => attempt((storage) => storage.setItem(key, value)),
    clear: () => attempt((storage) => storage.removeItem(key)),
  };
}
