; for_windows.py defines VERSION, PROGRAM, INSTALLER and CPU.
Target ${CPU}-unicode
SetCompressor /SOLID lzma
ManifestDPIAware true

!define TITLE "ACT-R Workbench"
!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\actr-workbench"
!define CLASS "ACTRWorkbench.Project"
!define WINDOWED "$INSTDIR\${TITLE}.exe"
!define UNINSTALLER "Uninstall ${TITLE}.exe"

Name "${TITLE}"
OutFile "${INSTALLER}"
BrandingText "${TITLE} ${VERSION}"
VIProductVersion "${VERSION}.0"
VIAddVersionKey ProductName "${TITLE}"
VIAddVersionKey FileDescription "${TITLE} installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright "The ${TITLE} contributors"

!define MULTIUSER_EXECUTIONLEVEL Highest
!define MULTIUSER_MUI
!define MULTIUSER_INSTALLMODE_COMMANDLINE
!define MULTIUSER_INSTALLMODE_DEFAULT_REGISTRY_KEY "${ENTRY}"
!define MULTIUSER_INSTALLMODE_DEFAULT_REGISTRY_VALUENAME InstallLocation
!define MULTIUSER_INSTALLMODE_FUNCTION ChooseFolder
!include MultiUser.nsh
!include MUI2.nsh
!include x64.nsh
!include WinVer.nsh

!define MUI_ICON "${PROGRAM}\icon.ico"
!define MUI_UNICON "${PROGRAM}\icon.ico"
!insertmacro MULTIUSER_PAGE_INSTALLMODE
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var GivenFolder ; By /D=.

!macro Refuse CODE TEXT
    MessageBox MB_OK|MB_ICONSTOP "${TEXT}" /SD IDOK
    SetErrorLevel ${CODE}
    Abort
!macroend

!macro EditPath ACTION FOLDER
    nsExec::Exec '"${FOLDER}\python\pythonw.exe" -I "${FOLDER}\python\edit_path.py" ${ACTION} $MultiUser.InstallMode "${FOLDER}\bin"'
    Pop $0
    SendMessage ${HWND_BROADCAST} ${WM_SETTINGCHANGE} 0 "STR:Environment" /TIMEOUT=1000
!macroend

; Only what the installer put there goes. Anything else in the folder is the user's.
!macro RemoveProgram FOLDER
    ${If} ${FileExists} "${FOLDER}\python\python3*.dll"
        FindFirst $1 $2 "${FOLDER}\python\python3??.dll"
        ${DoWhile} $2 != ""
            ClearErrors
            FileOpen $0 "${FOLDER}\python\$2" a ; A library that is in use cannot be written.
            ${If} ${Errors}
                !insertmacro Refuse 3 "${TITLE} is running. Close it, and try again."
            ${EndIf}
            FileClose $0
            FindNext $1 $2
        ${Loop}
        FindClose $1
    ${EndIf}
    !insertmacro EditPath remove "${FOLDER}"
    RMDir /r "${FOLDER}\python"
    RMDir /r "${FOLDER}\licences"
    Delete "${FOLDER}\bin\workbench.exe"
    Delete "${FOLDER}\bin\workbench-python.cmd"
    RMDir "${FOLDER}\bin"
    Delete "${FOLDER}\${TITLE}.exe"
    Delete "${FOLDER}\icon.ico"
    Delete "${FOLDER}\${UNINSTALLER}"
    RMDir "${FOLDER}"
!macroend

!macro TellExplorer
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Function .onInit
    ${IfNot} ${RunningX64}
    ${OrIfNot} ${AtLeastWin10}
        !insertmacro Refuse 5 "${TITLE} needs 64-bit Windows 10 or newer."
    ${EndIf}
    SetRegView 64
    StrCpy $GivenFolder $INSTDIR
    !insertmacro MULTIUSER_INIT
FunctionEnd

Function ChooseFolder
    ReadRegStr $INSTDIR SHCTX "${ENTRY}" InstallLocation
    ${If} $GivenFolder != ""
        StrCpy $INSTDIR $GivenFolder
    ${ElseIf} $INSTDIR != ""
    ${ElseIf} $MultiUser.InstallMode == AllUsers
        StrCpy $INSTDIR "$PROGRAMFILES64\${TITLE}"
    ${Else}
        StrCpy $INSTDIR "$LOCALAPPDATA\Programs\${TITLE}"
    ${EndIf}
FunctionEnd

Section
    ${If} ${FileExists} "$INSTDIR\${UNINSTALLER}"
        !insertmacro RemoveProgram $INSTDIR
    ${ElseIf} ${FileExists} "$INSTDIR\python"
    ${OrIf} ${FileExists} "$INSTDIR\licences"
        !insertmacro Refuse 4 "$INSTDIR holds other files, which would be lost. Choose an empty folder."
    ${EndIf}
    ReadRegStr $3 SHCTX "${ENTRY}" InstallLocation
    ${If} $3 != ""
    ${AndIf} ${FileExists} "$3\${UNINSTALLER}"
        !insertmacro RemoveProgram $3 ; An earlier version in another folder.
    ${EndIf}

    ClearErrors
    SetOutPath $INSTDIR
    WriteUninstaller "$INSTDIR\${UNINSTALLER}" ; First, so that a broken installation can go too.
    ${If} ${Errors}
        !insertmacro Refuse 4 "$INSTDIR cannot be written. Choose another folder."
    ${EndIf}
    AllowSkipFiles off
    File /r "${PROGRAM}\*"

    CreateShortcut /NoWorkingDir "$SMPROGRAMS\${TITLE}.lnk" "${WINDOWED}" "" "$INSTDIR\icon.ico"
    !insertmacro EditPath add $INSTDIR

    WriteRegStr SHCTX "Software\Classes\.actrproj" "" "${CLASS}"
    WriteRegStr SHCTX "Software\Classes\${CLASS}" "" "${TITLE} project"
    WriteRegStr SHCTX "Software\Classes\${CLASS}\DefaultIcon" "" "$INSTDIR\icon.ico"
    WriteRegStr SHCTX "Software\Classes\${CLASS}\shell\open" FriendlyAppName "${TITLE}"
    WriteRegStr SHCTX "Software\Classes\${CLASS}\shell\open\command" "" '"${WINDOWED}" "%1"'
    !insertmacro TellExplorer

    StrCpy $0 '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr SHCTX "${ENTRY}" DisplayName "${TITLE}"
    WriteRegStr SHCTX "${ENTRY}" DisplayVersion "${VERSION}"
    WriteRegStr SHCTX "${ENTRY}" DisplayIcon "$INSTDIR\icon.ico"
    WriteRegStr SHCTX "${ENTRY}" Publisher "The ${TITLE} contributors"
    WriteRegStr SHCTX "${ENTRY}" InstallLocation $INSTDIR
    WriteRegStr SHCTX "${ENTRY}" UninstallString $0
    WriteRegStr SHCTX "${ENTRY}" QuietUninstallString "$0 /S"
    WriteRegDWORD SHCTX "${ENTRY}" NoModify 1
    WriteRegDWORD SHCTX "${ENTRY}" NoRepair 1
SectionEnd

; There may be one installation of each kind, so the folder says which this is.
Function un.onInit
    SetRegView 64
    !insertmacro MULTIUSER_UNINIT
    ReadRegStr $0 HKLM "${ENTRY}" InstallLocation
    ${If} $0 != $INSTDIR
        Call un.MultiUser.InstallMode.CurrentUser
    ${ElseIf} $MultiUser.Privileges == Admin
        Call un.MultiUser.InstallMode.AllUsers
    ${Else}
        !insertmacro Refuse 5 "${TITLE} was installed for all users. An administrator can remove it."
    ${EndIf}
FunctionEnd

Section Uninstall
    !insertmacro RemoveProgram $INSTDIR
    ReadRegStr $0 SHCTX "${ENTRY}" InstallLocation
    ${If} $0 == $INSTDIR
        Delete "$SMPROGRAMS\${TITLE}.lnk"
        ReadRegStr $0 SHCTX "Software\Classes\.actrproj" ""
        ${If} $0 == "${CLASS}"
            DeleteRegKey SHCTX "Software\Classes\.actrproj"
        ${EndIf}
        DeleteRegKey SHCTX "Software\Classes\${CLASS}"
        DeleteRegKey SHCTX "${ENTRY}"
        !insertmacro TellExplorer
    ${EndIf}
SectionEnd
