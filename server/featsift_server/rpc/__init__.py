"""gRPC and protobuf. A method converts its request, calls one function, and converts back."""
