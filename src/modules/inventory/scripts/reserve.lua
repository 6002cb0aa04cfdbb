-- The gate: takes tokens for a batch of requests and queues each reservation.
-- KEYS: for each item: tokens, sale, queue, buyers, written
-- ARGV: the most entries in a queue; JSON, for each item {sns, userIds, quantities}
-- Replies: JSON {nowMs, items}. An item is false if it needs repair, else {epoch, held, verdicts}.
--   `held` includes the queued units that will await payment.
--   A verdict is true (reserved), the queue entry that this sn already has, or [reason, available].
local maxEntries = tonumber(ARGV[1])
local time = redis.call('TIME')
local nowMs = time[1] * 1000 + math.floor(time[2] / 1000)
local stamp = string.format('%d', nowMs)
local server = string.match(redis.call('INFO', 'replication'), 'master_replid:(%x+)')

local function reserve(batch, tokensKey, saleKey, queueKey, buyersKey, writtenKey)
  local epoch, loadedOn, avail, queued, entries, held, startsAt, endsAt, paused, limit, holds =
    unpack(redis.call('HMGET', saleKey, 'epoch', 'server', 'avail', 'queued', 'entries', 'held',
      'startsAt', 'endsAt', 'paused', 'limit', 'holds'))
  -- A restart or a failover changes the replication id, and may have lost writes.
  if loadedOn ~= server then return false end
  local tokens = redis.call('LLEN', tokensKey)
  entries, limit = tonumber(entries), tonumber(limit)
  if tokens ~= math.max(0, avail - queued) or entries ~= redis.call('HLEN', queueKey) then
    return false
  end

  local closed = (endsAt and nowMs >= tonumber(endsAt) and 'ended')
    or (startsAt and nowMs < tonumber(startsAt) and 'not_started')
    or (paused and 'paused')
  local inQueue = redis.call('HMGET', queueKey, unpack(batch.sns))
  local written = redis.call('SMISMEMBER', writtenKey, unpack(batch.sns))
  local stored = limit and redis.call('HMGET', buyersKey, unpack(batch.userIds))

  local verdicts, fresh, fields, counts, taken = {}, {}, {}, {}, 0
  for i, sn in ipairs(batch.sns) do
    local userId, quantity, left = batch.userIds[i], tonumber(batch.quantities[i]), tokens - taken
    local count = limit and (counts[userId] or tonumber(stored[i]) or 0) + quantity
    local refusal = (written[i] == 1 and 'written')
      or closed
      or (limit and count > limit and 'limit_reached')
      or (left == 0 and 'sold_out')
      or (left < quantity and 'insufficient_stock')
      or (entries >= maxEntries and 'busy')
    if inQueue[i] or fresh[sn] then
      verdicts[i] = inQueue[i] or fresh[sn]
    elseif refusal then
      verdicts[i] = { refusal, left }
    else
      verdicts[i], counts[userId] = true, count
      fresh[sn] = userId .. ':' .. batch.quantities[i] .. ':' .. stamp
      fields[#fields + 1] = sn
      fields[#fields + 1] = fresh[sn]
      taken, entries = taken + quantity, entries + 1
    end
  end

  if taken > 0 then
    -- A full Redis refuses a script's first write only if it adds data, so this one goes first.
    redis.call('HSET', queueKey, unpack(fields))
    redis.call('LTRIM', tokensKey, taken, -1)
    redis.call('HSET', saleKey, 'queued', queued + taken, 'entries', entries)
    for userId, count in pairs(counts) do redis.call('HSET', buyersKey, userId, count) end
  end
  return { epoch = epoch, held = held + (holds and queued + taken or 0), verdicts = verdicts }
end

local items = {}
for i, batch in ipairs(cjson.decode(ARGV[2])) do
  items[i] = reserve(batch, unpack(KEYS, i * 5 - 4, i * 5))
end
return cjson.encode({ nowMs = nowMs, items = items })
