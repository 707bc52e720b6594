explain_sources = files('bounds.c', 'explain.c', 'notices.c', 'place.c', 'words.c')
