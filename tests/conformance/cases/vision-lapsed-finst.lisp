;; run 4
;; A lapsed finst survives a search that ignores :attended, so the same screen is not new.
(define-model vision-lapsed-finst
(sgp :visual-finst-span 0.5)
(chunk-type task step)
(goal-focus (step 1))
(p look =goal> step 1 =visual-location>
 ==> =goal> step 2 +visual> cmd move-attention screen-pos =visual-location)
(p search-later =goal> step 2 =visual> ==> =goal> step 3 +visual-location> screen-x highest)
(p drop =goal> step 3 =visual-location> ==> =goal> step 4)
(spp search-later :at 1)
)
