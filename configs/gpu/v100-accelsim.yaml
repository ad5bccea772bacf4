# Accel-Sim's SM7_QV100 configuration, with its uniform unit on.
#   published: a value of that configuration.
#   measured:  Accel-Sim's behaviour on a microbenchmark trace, where its value lies in pipeline
#              stages and buffers rather than in one parameter.
gpu:
  clock: 1132 MHz              # published, like the next five
  sms: 80
  max_ctas_per_sm: 32
  max_threads_per_sm: 2048
  registers_per_sm: 65536
  launch_latency: 5000 cycles
  scheduler: lrr               # published
