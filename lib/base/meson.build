base_sources = files(
  'duration.c', 'environment.c',
  'clock.c', 'file.c', 'guest.c', 'imports.c', 'loader.c', 'message.c', 'options.c', 'pattern.c',
  'text.c',
)
