-- The state of each queue, and how many jobs ended in the last minute. Writes nothing.

local queues, recent = {}, 0
for i, queue in ipairs(list()) do
  local lengths, oldest = {}, now
  for _, lane in ipairs({'retry', 'interactive', 'bulk'}) do
    lengths[lane] = redis.call('LLEN', ready(queue, lane))
    local id = redis.call('LINDEX', ready(queue, lane), 0)
    if id then oldest = math.min(oldest, redis.call('HGET', 'sia:job:' .. id, 'since')) end
  end
  local running = 0
  for _, token in ipairs(redis.call('ZRANGEBYSCORE', 'sia:leases:' .. queue, now, '+inf')) do
    for _ in words(redis.call('HGET', 'sia:claims', token)) do running = running + 1 end
  end
  queues[i] = {redis.call('ZCOUNT', 'sia:workers:' .. queue, now, '+inf'),
               lengths.retry + lengths.interactive, lengths.bulk, running, now - oldest,
               now - (redis.call('HGET', 'sia:progress', queue) or 0)}
end
for ago = 0, 11 do
  recent = recent + (redis.call('GET', 'sia:rate:' .. (math.floor(now / 5000) - ago)) or 0)
end
return {queues, recent, 55000 + now % 5000}
