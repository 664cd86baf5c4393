-- Leases a batch of one lane's jobs under a token. Returns the time, the jobs and who to wake.

local queue, token, size, lease = argument(), argument(), argument(), argument()

local function next_lane()
  -- Alone, so that an image that kills its worker takes no other with it twice.
  if redis.call('EXISTS', ready(queue, 'retry')) == 1 then return 'retry', 1 end
  if redis.call('EXISTS', ready(queue, 'interactive')) == 0 then return 'bulk', size end
  -- Bulk gets every fourth turn, so that it is never starved.
  local contested = redis.call('EXISTS', ready(queue, 'bulk')) == 1
  if contested and redis.call('HINCRBY', 'sia:turns', queue, 1) % 4 == 0 then
    return 'bulk', size
  end
  return 'interactive', size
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
