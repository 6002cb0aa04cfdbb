import { remembered } from './storage.js';

export type Language = 'en' | 'zh-CN';

const choice = remembered('localStorage', 'seckill.language');

export let language: Language = /^zh/i.test(choice.get() ?? navigator.language) ? 'zh-CN' : 'en';

export function switchLanguage(): void {
  language = language === 'en' ? 'zh-CN' : 'en';
  choice.set(language);
}

/** Each entry is English, then Simplified Chinese, so neither can be left out. */
export function translator<Key extends string>(texts: Record<Key, readonly [string, string]>) {
  return (key: Key, values: Record<string, string | number> = {}): string =>
    texts[key][language === 'en' ? 0 : 1].replace(/\{(\w+)\}/g, (_, name: string) => {
      const value = values[name] ?? '';
      return typeof value === 'number' ? value.toLocaleString(language) : value;
    });
}
