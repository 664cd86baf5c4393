-- A worker's sign of life, which also extends the lease that it holds, if any.

local queue, worker, token, lease = argument(), argument(), argument(), argument()

-- First, because a Redis that is out of memory runs on only a script that began by removing.
redis.call('ZREMRANGEBYSCORE', 'sia:workers:' .. queue, 0, now)
redis.call('ZADD', 'sia:workers:' .. queue, now + lease, worker)
redis.call('ZADD', 'sia:leases:' .. queue, 'XX', now + lease, token)
