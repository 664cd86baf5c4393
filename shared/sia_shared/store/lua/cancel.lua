-- Cancels a job that no worker has started.

local id = argument()

local state, queue, lane = unpack(redis.call('HMGET', 'sia:job:' .. id, 'state', 'queue', 'lane'))
if state == 'queued' then
  redis.call('LREM', ready(queue, lane), -1, id)
  redis.call('ZREM', 'sia:delayed', id)
  finish(id, 'cancelled', '')
  conclude()
end
