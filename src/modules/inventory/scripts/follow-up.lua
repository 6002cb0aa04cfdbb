-- Applies what MySQL has committed, then fits each token list to its counters. Safe to repeat.
-- KEYS: for each item: tokens, sale, queue, buyers, written
-- ARGV: JSON, for each item {settled?: {sns, entries, outcomes},
--   change?: {version, avail?, held?, released?: [[userId, units]], rules?: [name, value, ...]}}
-- Replies: the positions, from 0, of the items whose tokens need another call
local TOKENS_PER_CALL, TOKENS_PER_PUSH = 50000, 1000
local MAX_WRITTEN, WRITTEN_MS = 50000, 600000

local function release(sale, buyersKey, userId, units)
  if sale.limited and redis.call('HINCRBY', buyersKey, userId, -units) <= 0 then
    redis.call('HDEL', buyersKey, userId)
  end
end

local function settle(sale, settled, queueKey, buyersKey, writtenKey)
  local gone = {}
  for i, entry in ipairs(redis.call('HMGET', queueKey, unpack(settled.sns))) do
    -- Any other value means that this reservation was settled before.
    if entry == settled.entries[i] then
      local userId, units = string.match(entry, '^(%d+):(%d+)')
      local outcome = settled.outcomes[i]
      units, gone[#gone + 1] = tonumber(units), settled.sns[i]
      sale.queued = sale.queued - units
      if outcome == 'returned' then release(sale, buyersKey, userId, units)
      else sale.avail = sale.avail - units end
      if outcome == 'held' then sale.held = sale.held + units end
    end
  end
  if #gone == 0 then return end
  sale.entries = sale.entries - redis.call('HDEL', queueKey, unpack(gone))
  if redis.call('SCARD', writtenKey) > MAX_WRITTEN then redis.call('UNLINK', writtenKey) end
  redis.call('SADD', writtenKey, unpack(gone))
  redis.call('PEXPIRE', writtenKey, WRITTEN_MS)
end

-- Changes may arrive in any order. `version` stops before the first that is missing.
local function change(sale, delta, saleKey, buyersKey)
  if delta.version <= sale.version then return end
  if redis.call('HSETNX', saleKey, 'ahead:' .. delta.version, 1) == 0 then return end
  while redis.call('HDEL', saleKey, 'ahead:' .. (sale.version + 1)) == 1 do
    sale.version = sale.version + 1
  end
  sale.avail, sale.held = sale.avail + (delta.avail or 0), sale.held + (delta.held or 0)
  for _, pair in ipairs(delta.released or {}) do release(sale, buyersKey, pair[1], pair[2]) end
  if delta.rules and delta.version > (tonumber(redis.call('HGET', saleKey, 'ruled')) or 0) then
    redis.call('HDEL', saleKey, 'startsAt', 'endsAt', 'limit', 'paused', 'holds')
    redis.call('HSET', saleKey, 'ruled', delta.version, unpack(delta.rules))
    if redis.call('HEXISTS', saleKey, 'limit') == 0 then redis.call('UNLINK', buyersKey) end
  end
end

local budget, tokens = TOKENS_PER_CALL, {}

local function fit(tokensKey, wanted)
  local missing = wanted - redis.call('LLEN', tokensKey)
  if missing < 0 then redis.call('LTRIM', tokensKey, -missing, -1) end
  while missing > 0 and budget > 0 do
    local count = math.min(missing, TOKENS_PER_PUSH)
    for i = #tokens + 1, count do tokens[i] = '1' end
    redis.call('RPUSH', tokensKey, unpack(tokens, 1, count))
    missing, budget = missing - count, budget - count
  end
  return missing <= 0
end

local unfinished = {}
for i, item in ipairs(cjson.decode(ARGV[1])) do
  local tokensKey, saleKey, queueKey, buyersKey, writtenKey = unpack(KEYS, i * 5 - 4, i * 5)
  local was = redis.call('HMGET', saleKey, 'version', 'avail', 'held', 'queued', 'entries', 'limit')
  if was[1] then
    local sale = { version = tonumber(was[1]), avail = tonumber(was[2]), held = tonumber(was[3]),
      queued = tonumber(was[4]), entries = tonumber(was[5]), limited = was[6] }
    if item.settled then settle(sale, item.settled, queueKey, buyersKey, writtenKey) end
    if item.change then change(sale, item.change, saleKey, buyersKey) end
    redis.call('HSET', saleKey, 'version', sale.version, 'avail', sale.avail, 'held', sale.held,
      'queued', sale.queued, 'entries', sale.entries)
    if not fit(tokensKey, math.max(0, sale.avail - sale.queued)) then
      unfinished[#unfinished + 1] = i - 1
    end
  end
end
return unfinished
