-- Runs a batch of lock operations in order.
-- KEYS: fence (the last one given out; it also starts the name of every other key)
-- ARGV: a JSON list of [operation, lock name, claim id, ttl in ms, number]
-- Replies: one integer for each operation
--   take     the first of `number` fences, or 0 when another claim holds the lock. Safe to repeat.
--   queue    as take, but a claim that is refused joins the queue, or keeps its place there
--   renew    1 when the claim holds the lock, else 0. Later fences will be above `number`.
--   release  1 when the claim held the lock, else 0. It leaves the queue too.
--   held     1 when anyone holds the lock, else 0
-- A claim id is "<process>:<serial>". An offer is published on "<prefix>offers:<process>".

-- A process that has not asked for this long is dead or frozen, and its claims are passed over.
local ALIVE_MS = '1500'
local QUEUE_MS = '10000'

local call = redis.call
local prefix = string.sub(KEYS[1], 1, -#'fence' - 1)
local last

-- Never behind the clock, so fences keep rising when the stored one is lost.
local function advance(count, floor)
  if not last then
    local time = call('TIME')
    last = math.max(tonumber(call('GET', KEYS[1])) or 0, time[1] * 1000000 + time[2])
  end
  last = math.max(last, floor) + count
  return last - count + 1
end

-- Sets a free lock aside for the first live claim in its queue, and returns that claim. The offer
-- lapses with its process's sign of life, however long a lease the claim asked for.
local function offer(lock, queue, asker)
  while true do
    local id = call('ZPOPMIN', queue)[1]
    if not id or id == asker then return id end
    local process = string.match(id, '^[^:]*')
    local aliveMs = call('PTTL', prefix .. 'alive:' .. process)
    if aliveMs > 0 then
      call('SET', lock, id, 'PX', aliveMs)
      -- A Redis user that may not publish still gets the lock, when it next asks.
      redis.pcall('PUBLISH', prefix .. 'offers:' .. process, id)
      return id
    end
  end
end

local replies = cjson.decode(ARGV[1])
for i, args in ipairs(replies) do
  local operation, name, id, ttlMs, number = unpack(args)
  local lock, queue = prefix .. 'held:' .. name, prefix .. 'queue:' .. name
  local reply = 0

  if operation == 'release' then
    if call('GET', lock) == id then
      if call('EXISTS', queue) == 0 or not offer(lock, queue) then call('DEL', lock) end
      reply = 1
    else
      call('ZREM', queue, id)
    end
  elseif operation == 'renew' then
    if call('GET', lock) == id then
      if number > 0 then advance(0, number) end
      reply = call('PEXPIRE', lock, ttlMs)
    end
  elseif operation == 'held' then
    reply = call('EXISTS', lock)
  else
    local holder = call('EXISTS', lock, queue) > 0 and (call('GET', lock) or offer(lock, queue, id))
    if not holder or holder == id then
      call('SET', lock, id, 'PX', ttlMs)
      reply = advance(number, 0)
    elseif operation == 'queue' then
      call('ZADD', queue, 'NX', advance(1, 0), id)
      call('PEXPIRE', queue, QUEUE_MS)
      call('SET', prefix .. 'alive:' .. string.match(id, '^[^:]*'), '1', 'PX', ALIVE_MS)
    end
  end
  replies[i] = reply
end
if last then call('SET', KEYS[1], string.format('%d', last)) end
return replies
