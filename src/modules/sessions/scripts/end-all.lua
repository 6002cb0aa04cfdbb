-- Ends a user's sessions. Safe to repeat.
-- KEYS: the prefix of sessions, the user's index   ARGV: the id of one to keep or '', lifetimeMs
-- Replies: how many were live

-- Sessions that plain connect-redis wrote are in no index yet. save.lua ends them on finding this.
redis.call('SET', KEYS[2] .. ':revoked', ARGV[1], 'PX', ARGV[2])
local ended = 0
for _, id in ipairs(redis.call('HKEYS', KEYS[2])) do
  if id ~= ARGV[1] then
    ended = ended + redis.call('DEL', KEYS[1] .. id)
    redis.call('HDEL', KEYS[2], id)
  end
end
return ended
