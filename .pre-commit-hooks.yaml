- id: validate
  name: gaugeblock validate
  description: Checks every gaugeblock contract, and that its references exist and match their digests.
  language: python
  entry: gaugeblock validate
  # A commit that edits or deletes only a reference must be checked too, so the hook looks at folders, not at the
  # changed files. Set `args` to the folders that hold your contracts.
  args: [.]
  pass_filenames: false
  always_run: true
