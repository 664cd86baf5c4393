-- Takes back lapsed leases and holds, lets delayed jobs go, forgets old ones, and returns the
-- jobs taken back and the queues to wake. Each part is bounded, so as not to hold Redis up.

local keep, attempts, given_up = argument(), tonumber(argument()), argument()
local lease, swept, grace = argument(), tonumber(argument()), tonumber(argument())

-- While Redis was away nobody could renew, so workers get time to before they count as silent.
if swept > 0 and now - swept > lease / 2 then grace = now + math.floor(lease / 3) end

local function due(key) return redis.call('ZRANGEBYSCORE', key, 0, now, 'LIMIT', 0, 1000) end

local retaken = {}
for _, queue in ipairs(list()) do
  for _, token in ipairs(now < grace and {} or due('sia:leases:' .. queue)) do
    for id in words(redis.call('HGET', 'sia:claims', token)) do
      retaken[#retaken + 1] = id
      count('retaken', 1)
      if redis.call('HINCRBY', 'sia:job:' .. id, 'attempts', 1) >= attempts then
        finish(id, 'failed', given_up)
      else
        enqueue(id, queue, 'retry', 0)
      end
    end
    redis.call('ZREM', 'sia:leases:' .. queue, token)
    redis.call('HDEL', 'sia:claims', token)
  end
  woken[queue] = true
end

for _, id in ipairs(due('sia:delayed')) do
  local queue, lane = unpack(redis.call('HMGET', 'sia:job:' .. id, 'queue', 'lane'))
  redis.call('ZREM', 'sia:delayed', id)
  enqueue(id, queue, lane, 0)
end

for _, token in ipairs(due('sia:holds:until')) do unhold(token) end

local function forget(feed, entry)
  redis.call('XDEL', feed, entry)
  redis.call('HSET', 'sia:expired', feed, entry)
end

local old = redis.call('XRANGE', 'sia:feed', '-', math.max(0, now - keep), 'COUNT', 2000)
for _, entry in ipairs(old) do
  local id, owner = entry[2][2], entry[2][4]
  redis.call('DEL', 'sia:job:' .. id)
  forget('sia:feed', entry[1])
  if owner ~= '' then forget('sia:feed:' .. owner, entry[1]) end
end

return {{retaken, now, grace}, conclude()}
