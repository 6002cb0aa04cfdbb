const tokensKey = (goodsId: number): string => `goods_avail_${goodsId}`;

/** The braces put every key of an item in the hash slot of its token list. */
export const itemKey = (goodsId: number, name: string): string => `{${tokensKey(goodsId)}}:${name}`;

/** An item's keys, in the order that every script takes them. */
export const itemKeys = (goodsId: number): string[] => [
  tokensKey(goodsId),
  // Hash: the epoch, the rules, and MySQL's counters as far as Redis has followed them.
  itemKey(goodsId, 'sale'),
  // Hash: sn to `userId:quantity:reservedAtMs`, until the reservation is settled.
  itemKey(goodsId, 'queue'),
  // Hash: user id to units, written or queued. Only while the item has a limit.
  itemKey(goodsId, 'buyers'),
  // Set: the latest settled sns, so that a retry holds no token while MySQL is asked.
  itemKey(goodsId, 'written'),
];
