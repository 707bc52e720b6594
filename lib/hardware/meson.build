hardware_sources = files(
  'figures.c', 'known.c', 'obstacle.c', 'papi.c', 'plan.c', 'recipe.c', 'set.c',
)
# Not of the core, since it reads a program's own counters.
sde_sources = files('sde.c')
