explain_sources = files('bounds.c', 'explain.c', 'means.c', 'notices.c', 'place.c', 'words.c')
