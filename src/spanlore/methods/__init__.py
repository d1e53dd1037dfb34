"""The methods. Each is a module that takes documents in and gives documents out; none imports another."""
