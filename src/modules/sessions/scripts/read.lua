-- Reads a batch of sessions, slides their idle expiry, and counts one attempt for each one's user.
-- KEYS: the prefixes of sessions, of users' indexes and of this limit's counters
-- ARGV: idleMs, lifetimeMs, attempts per second (0: do not count), session ids...
-- Replies: two values for each id. Its JSON, or nil; then -1 if its user is over the limit, else
--          its new time to live in ms if that was moved, else 0.
local idle, lifetime, limit = tonumber(ARGV[1]), tonumber(ARGV[2]), tonumber(ARGV[3])
local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
-- The expiry moves in steps, so that most requests write nothing and need no new cookie.
local step = math.min(60000, idle / 20)

local function over_limit(user)
  local counter = KEYS[3] .. user
  local attempts = redis.call('INCR', counter)
  if attempts == 1 then redis.call('PEXPIRE', counter, '1000') end
  return attempts > limit
end

local function read(key)
  local json = redis.call('GET', key)
  if not json then return false, 0 end
  local since, user = string.match(json, '^{"_meta":{"since":(%d+),"user":"([^"]*)"')
  -- Plain connect-redis wrote it. The caller stamps it and reads again.
  if not since then return json, 0 end
  local ttl = math.min(idle, since + lifetime - now)
  if ttl <= 0 then
    redis.call('DEL', key)
    return false, 0
  end
  if limit > 0 and user ~= '' and over_limit(user) then return json, -1 end
  if math.abs(ttl - redis.call('PTTL', key)) < step then return json, 0 end
  redis.call('PEXPIRE', key, ttl)
  redis.call('PEXPIRE', KEYS[2] .. user, ttl, 'GT')
  return json, ttl
end

local reply = {}
for i = 1, #ARGV - 3 do
  reply[2 * i - 1], reply[2 * i] = read(KEYS[1] .. ARGV[i + 3])
end
return reply
