-- Reads items as they stand at one instant.
-- KEYS: for each item: tokens, sale, queue, buyers, written
-- ARGV: 1 to include the queues' entries
-- Replies: JSON {nowMs, items: [{epoch, intact, version, avail, held, queued, tokens, entries, queue?}]}
local time = redis.call('TIME')
local server = string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)')

local items = {}
for i = 1, #KEYS / 5 do
  local tokensKey, saleKey, queueKey = unpack(KEYS, i * 5 - 4, i * 5)
  local epoch, loadedOn, version, avail, held, queued, counted = unpack(redis.call('HMGET', saleKey,
    'epoch', 'server', 'version', 'avail', 'held', 'queued', 'entries'))
  local tokens, entries = redis.call('LLEN', tokensKey), redis.call('HLEN', queueKey)
  items[i] = {
    epoch = epoch or nil, version = tonumber(version) or 0, avail = tonumber(avail) or 0,
    held = tonumber(held) or 0, queued = tonumber(queued) or 0, tokens = tokens, entries = entries,
    intact = loadedOn == server and entries == tonumber(counted)
      and tokens == math.max(0, avail - queued),
    queue = ARGV[1] == '1' and entries > 0 and redis.call('HGETALL', queueKey) or nil,
  }
end
return cjson.encode({ nowMs = time[1] * 1000 + math.floor(time[2] / 1000), items = items })
