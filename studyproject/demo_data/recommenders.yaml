slug: demo-recommenders
title: "Demo: popular books against personal recommendations"
public_title: Choosing your next book
collection: demo-books
consent: |
  This is one of SeekLab's demonstration studies. You will pick some classic books that you like, and then look through two sets of recommendations. It takes about ten minutes.

  **What is recorded.** Your answers, and what you type, see, open and mark on these pages. Neither your name nor your IP address is stored.

  **Your choice.** You may stop at any time, and you may withdraw and have your data erased.

  The books' descriptions are model-written, and the recommenders learnt from simulated readers.
debrief: |
  One system recommended the most popular books. The other recommended books that resemble the ones you liked. Some of your likes were kept from both, to see whether they would find them.
design: within
final_preference: true
known_mode: held_back
onboarding: likes
onboarding_count: 6
measures:
  - coverage_ratio
  - novelty_ratio
  - serendipity
  - unexpectedness
  - catalogue_coverage
  - satisfaction
  - trust
primary_measures: [serendipity, satisfaction]
target: 24
systems:
  - {name: demo-popular, kind: popular, collection: demo-books}
  - {name: demo-content, kind: content, collection: demo-books}
conditions:
  - {name: popular, system: demo-popular, interface: browse, layout: grid, page_size: 9, rounds: 2}
  - {name: personal, system: demo-content, interface: browse, layout: grid, page_size: 9, rounds: 2}
tasks:
  - {name: evening, text: Choose books that you would enjoy on a **free evening**.}
  - {name: journey, text: Choose books that you would take on a **long journey**.}
