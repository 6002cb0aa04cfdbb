import fc from 'fast-check';
import { toDecimal, toMinorUnits } from '../../web/shared/money.js';

it.each([
  ['19.99', 'USD', 1999],
  [' 19.9 ', 'EUR', 1990],
  ['.5', 'GBP', 50],
  ['１９。９９', 'CNY', 1999],
  ['1999', 'JPY', 1999],
  ['1999.00', 'JPY', 1999],
  ['1.999', 'KWD', 1999],
  ['15000', 'IDR', 1_500_000],
  ['19.999', 'USD', undefined],
  ['19.5', 'JPY', undefined],
  ['1,299', 'USD', undefined],
  ['1e3', 'USD', undefined],
  ['-1', 'USD', undefined],
  ['.', 'USD', undefined],
  ['9'.repeat(17), 'USD', undefined],
])('reads "%s" in %s as %s', (typed, currency, minorUnits) => {
  expect(toMinorUnits(typed, currency)).toBe(minorUnits);
});

it('reads back every amount that it shows', () => {
  const currencies = fc.constantFrom('USD', 'JPY', 'KWD', 'CLF');
  const property = fc.property(fc.maxSafeNat(), currencies, (amount, currency) => {
    expect(toMinorUnits(toDecimal(amount, currency), currency)).toBe(amount);
  });
  fc.assert(property, { seed: 1 });
});
