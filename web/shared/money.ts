/** ISO 4217's exceptions to two decimals. `Intl` gives display habits, which differ: see IDR, IQD. */
const DECIMALS: [RegExp, number][] = [
  [/BIF|CLP|DJF|GNF|ISK|JPY|KMF|KRW|PYG|RWF|UGX|UYI|VND|VUV|XAF|XOF|XPF/, 0],
  [/BHD|IQD|JOD|KWD|LYD|OMR|TND/, 3],
  [/CLF|UYW/, 4],
];

export const decimalsOf = (currency: string): number =>
  DECIMALS.find(([codes]) => codes.test(currency))?.[1] ?? 2;

/** 1999 in USD is "19.99". Done on digits, because a division would round large amounts. */
export function toDecimal(minorUnits: number, currency: string): string {
  const decimals = decimalsOf(currency);
  const digits = String(minorUnits).padStart(decimals + 1, '0');
  return decimals ? `${digits.slice(0, -decimals)}.${digits.slice(-decimals)}` : digits;
}

/** Undefined for anything ambiguous, such as "1,299", or finer than the currency's smallest unit. */
export function toMinorUnits(typed: string, currency: string): number | undefined {
  const decimals = decimalsOf(currency);
  const match = /^(\d*)(?:[.。](\d*))?$/.exec(typed.normalize('NFKC').trim());
  const [text = '', whole = '', fraction = ''] = match ?? [];
  if (!/\d/.test(text) || /[1-9]/.test(fraction.slice(decimals))) return undefined;
  const minorUnits = Number(whole + fraction.slice(0, decimals).padEnd(decimals, '0'));
  return Number.isSafeInteger(minorUnits) ? minorUnits : undefined;
}
