import os

# As in the services. Threads that spin while they wait would starve the tests that run beside them.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
