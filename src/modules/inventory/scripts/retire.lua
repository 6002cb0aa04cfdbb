-- Removes an ended sale, unless reservations still wait to be written.
-- KEYS: tokens, sale, queue, buyers, written
-- Replies: retired | queued
if redis.call('EXISTS', KEYS[3]) == 1 then return 'queued' end
redis.call('UNLINK', unpack(KEYS))
return 'retired'
