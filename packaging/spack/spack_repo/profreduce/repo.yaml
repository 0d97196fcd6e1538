repo:
  namespace: profreduce
  api: v2.0
