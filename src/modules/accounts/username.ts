/** What makes two usernames the same: case, Unicode form, spacing and invisible marks do not count. */
export function usernameKey(username: string): Buffer {
  const folded = username
    .replace(/\p{Default_Ignorable_Code_Point}/gu, '')
    .normalize('NFKC')
    // Through upper case, so that ß meets ss and ς meets σ.
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .normalize('NFKC');
  return Buffer.from(folded.replace(/\s+/g, ' ').trim());
}
