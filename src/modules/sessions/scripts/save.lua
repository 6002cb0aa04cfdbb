-- Creates a session, or changes some fields of one that still exists, and lists it under its user.
-- KEYS: the prefixes of sessions and of users' indexes
-- ARGV: id, create | update, a JSON object of the fields to set, a JSON object of those to remove,
--       user ('' for none, '=' for unchanged), the device as JSON, idleMs, lifetimeMs, maxPerUser
-- Replies: 1 if saved, 0 if the session has ended
local id, key = ARGV[1], KEYS[1] .. ARGV[1]
local idle, lifetime, max_per_user = tonumber(ARGV[7]), tonumber(ARGV[8]), tonumber(ARGV[9])
local stored = ARGV[2] == 'create' and '{}' or redis.call('GET', key)
if not stored then return 0 end

-- Visits each top-level field as text. cjson would round long numbers and turn [] into {}.
local function each_field(json, visit)
  local plain = string.gsub(json, '\\.', '__')
  local depth, quoted, from = 0, false, 2
  for at, char in string.gmatch(plain, '()([",{}%[%]])') do
    if char == '"' then
      quoted = not quoted
    elseif not quoted then
      if char == '{' or char == '[' then depth = depth + 1 elseif char ~= ',' then depth = depth - 1 end
      if at > from and (depth == 0 or (depth == 1 and char == ',')) then
        visit(string.sub(json, string.find(plain, '"[^"]*"', from)), string.sub(json, from, at - 1))
        from = at + 1
      end
    end
  end
end

local time = redis.call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local since, was = string.match(stored, '^{"_meta":{"since":(%d+),"user":"([^"]*)"')
local user = ARGV[5] == '=' and (was or '') or ARGV[5]
local index = KEYS[2] .. user
-- A session from plain connect-redis is not adopted if its user's sessions were revoked meanwhile.
if ARGV[2] == 'update' and not was and user ~= '' and redis.call('HEXISTS', index, id) == 0 then
  local spared = redis.call('GET', index .. ':revoked')
  if spared and spared ~= id then
    redis.call('DEL', key)
    return 0
  end
end
if user ~= was then since = now end
local ttl = math.min(idle, since + lifetime - now)
if ttl <= 0 then return 0 end

local names, fields = {}, {}
local function set(name, text)
  if fields[name] == nil then names[#names + 1] = name end
  fields[name] = text
end
each_field(stored, set)
each_field(ARGV[3], set)
each_field(ARGV[4], function(name) fields[name] = nil end)
fields['"_meta"'] = nil
-- The stamp comes first, so that a read finds it without parsing the rest.
local parts = { string.format('"_meta":{"since":%.0f,"user":"%s"}', since, user) }
for _, name in ipairs(names) do parts[#parts + 1] = fields[name] end
redis.call('SET', key, '{' .. table.concat(parts, ',') .. '}', 'PX', ttl)

if was and was ~= user then redis.call('HDEL', KEYS[2] .. was, id) end
if user == '' then return 1 end
if user == was then
  redis.call('PEXPIRE', index, ttl, 'GT')
  return 1
end

local entries, live = redis.call('HGETALL', index), {}
for i = 1, #entries, 2 do
  if entries[i] ~= id and redis.call('EXISTS', KEYS[1] .. entries[i]) == 1 then
    live[#live + 1] = { id = entries[i], at = tonumber(string.match(entries[i + 1], '%d+')) }
  else
    redis.call('HDEL', index, entries[i])
  end
end
table.sort(live, function(a, b) return a.at < b.at end)
for i = 1, #live + 1 - max_per_user do
  redis.call('DEL', KEYS[1] .. live[i].id)
  redis.call('HDEL', index, live[i].id)
end
redis.call('HSET', index, id, string.format('[%s%06d,%s]', time[1], time[2], ARGV[6]))
redis.call('PEXPIRE', index, math.max(lifetime, redis.call('PTTL', index)))
return 1
