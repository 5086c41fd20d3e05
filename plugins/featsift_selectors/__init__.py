"""The built-in plugins. They import only the SDK, as anyone's do."""
