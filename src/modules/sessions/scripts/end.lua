-- Ends one session. Safe to repeat.
-- KEYS: the prefixes of sessions and of users' indexes   ARGV: id   Replies: 1 if it was live, or 0
local json = redis.call('GETDEL', KEYS[1] .. ARGV[1])
if not json then return 0 end
local user = string.match(json, '^{"_meta":{"since":%d+,"user":"([^"]+)"')
if user then redis.call('HDEL', KEYS[2] .. user, ARGV[1]) end
return 1
