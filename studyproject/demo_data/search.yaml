slug: demo
title: "Demo: a good ranking against a worsened one"
public_title: Finding classic books
collection: demo-books
consent: |
  This is SeekLab's demonstration study. You will search a catalogue of 300 classic books for four reading lists, and say how it went. It takes up to half an hour.

  **What is recorded.** Your answers, and what you type, see, open and mark on these pages. Neither your name nor your IP address is stored.

  **Your choice.** You may stop at any time, and you may withdraw and have your data erased.

  The books' descriptions are model-written, and may hold mistakes.
debrief: |
  Two of your four tasks used an ordinary search engine. In the other two, its ranking was made worse on purpose. The study asks whether people notice, and what it costs them.
design: within
tasks_per_condition: 2
measures:
  - coverage_ratio
  - novelty_ratio
  - relative_recall
  - recall_effort
  - satisfaction
  - trust
primary_measures: [coverage_ratio, relative_recall, satisfaction]
target: 24
systems:
  - name: demo-search
    kind: search
    collection: demo-books
  - name: demo-search-worsened
    kind: worsened
    base: demo-search
    settings: {amount: 0.8}
conditions:
  - {name: good, system: demo-search}
  - {name: worsened, system: demo-search-worsened}
tasks:
  - name: sea
    topic: sea
    text: Find books for a reading list on **voyages by sea and the life of sailors aboard ship**.
  - name: detectives
    topic: detectives
    text: Find books for a reading list on **detectives who solve a murder or another crime**.
  - name: ghosts
    topic: ghosts
    text: Find books for a reading list on **ghosts, haunted places and gothic horror**.
  - name: futures
    topic: futures
    text: Find books for a reading list on **the future, as a utopia, a tyranny or the end of civilisation**.
  - name: magic
    topic: magic
    text: Find books for a reading list of **children's stories with magic, fairies or talking animals**.
  - name: poverty
    topic: poverty
    text: Find books for a reading list on **workers and the poor in factories, mines and city slums**.
questionnaires:
  - name: background
    when: before_study
    title: About you
    questions:
      - key: reading
        kind: single
        text: How many books do you read in a year?
        choices: [None, One to five, Six to twenty, More than twenty]
      - key: knows_classics
        heading: How far do you agree?
        text: I know classic literature well.
        choices: &agreement [Strongly disagree, Disagree, Neither agree nor disagree, Agree, Strongly agree]
      - key: searches_well
        text: I usually find what I want in a library's catalogue.
        choices: *agreement
