classifier = []
driven_includes = []

subdir('random')
subdir('emitted')
