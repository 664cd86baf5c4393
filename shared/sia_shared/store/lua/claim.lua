-- Leases a batch of one lane's jobs under a token. Returns the time, the jobs and who to wake.

local queue, token, size, lease = argument(), argument(), argument(), argument()

local function next_lane()
  -- Alone, so that an image that kills its worker takes no other with it twice.
  if redis.call('EXISTS', ready(queue, 'retry')) == 1 then return 'retry', 1 end
  if redis.call('EXISTS', ready(queue, 'interactive')) == 1 then
    if redis.call('EXISTS', ready(queue, 'bulk')) == 0 then return 'interactive', size end
    -- Bulk is passed over three times in a row at most, so that it is never starved.
    if redis.call('HINCRBY', 'sia:passed', queue, 1) <= 3 then return 'interactive', size end
  end
  redis.call('HDEL', 'sia:passed', queue)
  return 'bulk', size
end

local lane, most = next_lane()
local ids, jobs = redis.call('LPOP', ready(queue, lane), most), {}
if not ids then return {now, jobs, {}} end

for i, id in ipairs(ids) do
  local job = redis.call('HMGET', 'sia:job:' .. id, 'state', 'ticket', 'created', 'work')
  if job[1] == 'queued' then redis.call('HSET', 'sia:job:' .. id, 'state', 'running') end
  job[1] = id
  jobs[i] = job
end
redis.call('HSET', 'sia:claims', token, table.concat(ids, ' '))
redis.call('ZADD', 'sia:leases:' .. queue, now + lease, token)
redis.call('HSET', 'sia:progress', queue, now)
woken[queue] = true
return {now, jobs, conclude()}
