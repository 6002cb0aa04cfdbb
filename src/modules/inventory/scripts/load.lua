-- Replaces an item's rules and counters with MySQL's, under a new epoch. A follow-up fits the tokens.
-- KEYS: tokens, sale, queue, buyers, written, staged buyers
-- ARGV: JSON {fields: [name, value, ...], lastEpoch, limited, unsettled: {sn: entry}, recentSns}
-- Replies: resumed (the queue was kept) | rebuilt
local _, saleKey, queueKey, buyersKey, writtenKey, stagedKey = unpack(KEYS)
local load = cjson.decode(ARGV[1])
local server = string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)')

-- Buyers may have been refused since an older epoch's entries were made, so those must not be
-- written. `lastEpoch` covers a load whose transaction did not commit. A queue under the id of an
-- item that was never loaded is another database's.
local epoch, lastEpoch = unpack(redis.call('HMGET', saleKey, 'epoch', 'lastEpoch'))
local resumed = load.lastEpoch ~= '' and (epoch == load.lastEpoch or lastEpoch == load.lastEpoch)

-- A full Redis refuses this write, and so the script, before anything has changed.
redis.call('HSET', saleKey, 'server', server)
redis.call('UNLINK', saleKey, buyersKey, writtenKey)
if not resumed then redis.call('UNLINK', queueKey) end
if redis.call('PERSIST', stagedKey) == 1 then redis.call('RENAME', stagedKey, buyersKey) end

local queued, entries, queue = 0, 0, redis.call('HGETALL', queueKey)
for i = 1, #queue, 2 do
  local userId, units = string.match(queue[i + 1], '^(%d+):(%d+):%d+$')
  if not units or load.unsettled[queue[i]] == queue[i + 1] then
    redis.call('HDEL', queueKey, queue[i])
  else
    queued, entries = queued + units, entries + 1
    if load.limited then redis.call('HINCRBY', buyersKey, userId, units) end
  end
end

if #load.recentSns > 0 then
  redis.call('SADD', writtenKey, unpack(load.recentSns))
  redis.call('PEXPIRE', writtenKey, 600000)
end
redis.call('HSET', saleKey, 'server', server, 'lastEpoch', load.lastEpoch, 'queued', queued,
  'entries', entries, unpack(load.fields))
return resumed and 'resumed' or 'rebuilt'
