-- Put in front of every script: arguments, the clock, blob references and a job's life.

local position = 0
local function argument()
  position = position + 1
  return ARGV[position]
end

-- Lists arrive as a length followed by their items.
local function list()
  local items = {}
  for i = 1, tonumber(argument()) do items[i] = argument() end
  return items
end

local clock = redis.call('TIME')
local now = clock[1] * 1000 + math.floor(clock[2] / 1000)

local function words(text) return string.gmatch(text or '', '%S+') end

local function retain(blob) redis.call('HINCRBY', 'sia:references', blob, 1) end

local function release(blob)
  if redis.call('HINCRBY', 'sia:references', blob, -1) <= 0 then
    redis.call('HDEL', 'sia:references', blob)
    redis.call('SADD', 'sia:garbage', blob)
  end
end

local function unhold(token)
  for blob in words(redis.call('HGET', 'sia:holds', token)) do release(blob) end
  redis.call('HDEL', 'sia:holds', token)
  redis.call('ZREM', 'sia:holds:until', token)
end

local function ready(queue, lane) return 'sia:ready:' .. queue .. ':' .. lane end

local function waiting(queue)
  return redis.call('EXISTS', ready(queue, 'retry'), ready(queue, 'interactive'),
                    ready(queue, 'bulk')) > 0
end

-- Counters, notices and wake-ups are gathered, and leave once a script in `conclude`.
local counts, ended, woken = {}, {}, {}
local function count(name, amount) counts[name] = (counts[name] or 0) + amount end

local function enqueue(id, queue, lane, delay)
  if delay > 0 then
    redis.call('ZADD', 'sia:delayed', now + delay, id)
  else
    redis.call('RPUSH', ready(queue, lane), id)
  end
end

local LATENCY_BUCKETS = {50, 100, 250, 500, 1000, 5000, 30000, 300000, 3600000}

local function finish(id, state, outcome)
  local key = 'sia:job:' .. id
  local ticket, owner, lane, blobs, group, created, keep = unpack(redis.call(
    'HMGET', key, 'ticket', 'owner', 'lane', 'blobs', 'group', 'created', 'keep'))
  for blob in words(blobs) do release(blob) end
  if group ~= '' then redis.call('ZREM', group, id) end
  -- Written anew, because a hash that once held a large value never shrinks.
  redis.call('DEL', key)
  redis.call('HSET', key, 'ticket', ticket, 'owner', owner, 'created', created,
             'state', state, 'outcome', outcome)
  if keep ~= '0' then
    redis.call('PEXPIRE', key, keep)
  else
    local entry = redis.call('XADD', 'sia:feed', '*', 'job', id, 'owner', owner)
    if owner ~= '' then redis.call('XADD', 'sia:feed:' .. owner, entry, 'job', id) end
    if state == 'failed' then
      redis.call('LPUSH', 'sia:failed', id)
      redis.call('LTRIM', 'sia:failed', 0, 49)
    end
  end
  local latency, bucket = now - created, 'inf'
  for _, bound in ipairs(LATENCY_BUCKETS) do
    if latency <= bound then bucket = bound break end
  end
  count('open:' .. lane, -1)
  count('ended:' .. state, 1)
  count('latency:' .. lane .. ':' .. bucket, 1)
  count('latency_sum:' .. lane, latency)
  ended[#ended + 1] = id
end

-- Returns the queues to send a Celery message to. A few waiting messages are enough, since
-- whoever takes one and finds more work sends the next.
local function conclude()
  for name, amount in pairs(counts) do redis.call('HINCRBY', 'sia:counts', name, amount) end
  if #ended > 0 then
    redis.call('PUBLISH', 'sia:ended', table.concat(ended, ' '))
    local rate = 'sia:rate:' .. math.floor(now / 5000)
    redis.call('INCRBY', rate, #ended)
    redis.call('EXPIRE', rate, 70)
  end
  local wake = {}
  for queue in pairs(woken) do
    if redis.call('LLEN', 'sia.' .. queue) < 2 and waiting(queue) then wake[#wake + 1] = queue end
  end
  return wake
end
