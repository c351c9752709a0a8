; "Open with Signalbox" on a folder, and on the background of an open one.

!macro SIGNALBOX_ADD_VERB CLASS
  WriteRegStr SHCTX "Software\Classes\${CLASS}\shell\Signalbox" "" "Open with Signalbox"
  WriteRegStr SHCTX "Software\Classes\${CLASS}\shell\Signalbox" "Icon" "$INSTDIR\${MAINBINARYNAME}.exe"
  ; A drive's path ends in a backslash, which would escape the quote without the dot.
  WriteRegStr SHCTX "Software\Classes\${CLASS}\shell\Signalbox\command" "" '"$INSTDIR\${MAINBINARYNAME}.exe" "%V\."'
!macroend

!macro NSIS_HOOK_POSTINSTALL
  !insertmacro SIGNALBOX_ADD_VERB "Directory"
  !insertmacro SIGNALBOX_ADD_VERB "Directory\Background"
!macroend

!macro NSIS_HOOK_POSTUNINSTALL
  DeleteRegKey SHCTX "Software\Classes\Directory\shell\Signalbox"
  DeleteRegKey SHCTX "Software\Classes\Directory\Background\shell\Signalbox"
!macroend
