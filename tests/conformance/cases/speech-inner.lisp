;; run 3
;; Rehearsing by subvocalizing what was just heard, with other speech rates.
(clear-all)
(define-model speech-inner
  (sgp :syllable-rate 0.2 :char-per-syllable 4 :subvocalize-detect-delay 0.5)
  (new-word-sound "lantern")

  (p attend
    =aural-location>
  ==>
    +aural> event =aural-location)

  (p rehearse
    =aural> content =word
  ==>
    +vocal> cmd subvocalize string =word))
