-- Ends a claim: stores each job's output and moves the job on, all at once or, if the lease
-- has passed to someone else, not at all. Returns whether it counted, and the queues to wake.

local queue, token, hold = argument(), argument(), argument()

local held = redis.call('ZREM', 'sia:leases:' .. queue, token) == 1
redis.call('HDEL', 'sia:claims', token)

local untouched, drained = {}, not waiting(queue)
for _ = 1, held and tonumber(argument()) or 0 do
  local id, move, payload, delay = argument(), argument(), argument(), tonumber(argument())
  local key = 'sia:job:' .. id
  local transaction = read_transaction()
  if move == 'back' or not apply(transaction) then
    table.insert(untouched, 1, id)
  elseif move == 'done' or move == 'failed' then
    finish(id, move, payload)
  else
    local lane = redis.call('HGET', key, 'lane')
    redis.call('HSET', key, 'queue', move, 'work', payload, 'attempts', 0, 'since', now + delay)
    enqueue(id, move, lane, delay)
    -- Bulk jobs gather until the sweep, or the end of the backlog: big batches cost less.
    if lane == 'interactive' or drained then woken[move] = true end
  end
end
for _, id in ipairs(untouched) do
  redis.call('LPUSH', ready(queue, redis.call('HGET', 'sia:job:' .. id, 'lane')), id)
  woken[queue] = true
end
if hold ~= '' then unhold(hold) end
return {held and 1 or 0, conclude()}
