classifier = []
driven_includes = []
