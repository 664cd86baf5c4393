-- Picks blobs that nothing refers to and marks them, so that nobody writes one of them while
-- it is being deleted. Marks that a dead sweeper left are handed out again.

local lease = argument()

local doomed = redis.call('ZRANGEBYSCORE', 'sia:deleting', 0, now, 'LIMIT', 0, 500)
for _, blob in ipairs(redis.call('SPOP', 'sia:garbage', 500)) do
  if redis.call('HEXISTS', 'sia:references', blob) == 0 then
    for _, attached in ipairs(redis.call('HVALS', 'sia:attached:' .. blob)) do release(attached) end
    redis.call('DEL', 'sia:attached:' .. blob)
    doomed[#doomed + 1] = blob
  end
end
for _, blob in ipairs(doomed) do redis.call('ZADD', 'sia:deleting', now + lease, blob) end
return doomed
