;; run 6
;; Typing letters while answering tones aloud, with noisy rules and varied times under one seed.
(define-model mixed-dual-task
(sgp :seed (11 0) :esc t :er t :egs 0.4 :randomize-time t :vpft t :vidt t)
(chunk-type note letter)
(install-device '("speech" "microphone"))
(new-tone-sound 400 0.2 0.3)
(new-tone-sound 1200 0.2 1.9)
(new-tone-sound 400 0.2 3.4)
(p look =visual-location> ?visual> state free
 ==> +visual> cmd move-attention screen-pos =visual-location)
(p note =visual> value =letter ?imaginal> state free buffer empty ==> +imaginal> letter =letter)
(p type =imaginal> letter =letter ?manual> state free ==> +manual> cmd press-key key =letter)
(p listen =aural-location> kind tone ?aural> state free ==> +aural> event =aural-location)
(p skip-own-voice =aural-location> kind word ==> -aural-location>)
(p say-low =aural> content 400 ?vocal> state free ==> +vocal> cmd speak string "low")
(p say-high =aural> content 1200 ?vocal> state free ==> +vocal> cmd speak string "high")
)
