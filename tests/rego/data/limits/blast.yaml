score: 10
weights:
  create: 1
  update: 2
  delete: 10
