derive_sources = files(
  'call_tree.c', 'imbalance.c', 'metrics.c', 'notes.c', 'roofs.c', 'script_view.c', 'selection.c', 'thread_time.c',
  'traffic.c', 'view.c', 'whole_program_view.c',
  'advice/advice.c', 'advice/build.c', 'advice/hints.c', 'advice/loops.c', 'advice/predict.c',
  'advice/shape.c', 'advice/thread_time.c', 'advice/words.c',
  'calls/focus.c', 'calls/function_name.c', 'calls/script.c', 'calls/short_name.c', 'calls/stacks.c',
  'compare/comparison.c', 'compare/functions.c', 'compare/gate.c', 'compare/notes.c',
  'compare/pairing.c', 'compare/pairs.c', 'compare/time_change.c',
  'explain/bounds.c', 'explain/explain.c', 'explain/factors.c', 'explain/location.c',
  'explain/resources.c', 'explain/loop_words.c', 'explain/loops.c',
  'explain/mix.c', 'explain/notices.c', 'explain/sentences.c',
)
