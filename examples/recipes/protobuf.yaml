# This reads messages that each follow their length, as writeDelimitedTo writes them, in files with names
# such as 2024030510-1.pb. Write the descriptor set with:
#
#   protoc --include_imports --descriptor_set_out=events.desc events.proto
#
# For init, pass --source protobuf.descriptor=events.desc --source protobuf.message=shop.Event.
table: shop_events
landing: landing
columns:
  event_time: timestamp
  rest: {type: string, from: $rest}     # every other field, as JSON
source:
  protobuf: {descriptor: events.desc, message: shop.Event}
