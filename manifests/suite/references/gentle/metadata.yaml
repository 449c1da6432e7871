extends: ../common.yaml
provenance:
  artifacts:
    history.csv: 6c3998faf0440dfb1d48fbcb3e32147cef43f537eed6c7dfb55295e59810ac0d
