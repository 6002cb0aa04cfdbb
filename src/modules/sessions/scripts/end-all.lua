-- Ends a user's sessions. Safe to repeat.
-- KEYS: the prefix of sessions, the user's index   ARGV: the id of one to keep, or ''
-- Replies: how many were live
local ended = 0
for _, id in ipairs(redis.call('HKEYS', KEYS[2])) do
  if id ~= ARGV[1] then
    ended = ended + redis.call('DEL', KEYS[1] .. id)
    redis.call('HDEL', KEYS[2], id)
  end
end
return ended
