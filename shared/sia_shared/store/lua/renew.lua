-- A worker's sign of life, which also extends the lease that it holds, if any.

local queue, worker, token, lease = argument(), argument(), argument(), argument()

redis.call('ZADD', 'sia:workers:' .. queue, now + lease, worker)
redis.call('ZREMRANGEBYSCORE', 'sia:workers:' .. queue, 0, now)
redis.call('ZADD', 'sia:leases:' .. queue, 'XX', now + lease, token)
