; The installer and the uninstaller. __main__.py defines the names in capitals that are not here.
; Neither removes a folder whole: they go by the list of installed files, and the rest is the user's.

Target ${TARGET}
SetCompressor /SOLID ${COMPRESSOR}
!if ${COMPRESSOR} == lzma
  SetCompressorDictSize 32
!endif
RequestExecutionLevel user
ManifestDPIAware true
ManifestSupportedOS Win10
AllowSkipFiles off

!include MUI2.nsh
!include FileFunc.nsh
!include TextFunc.nsh
!include WinVer.nsh
!include x64.nsh
!include Win\COM.nsh
!include Win\Propkey.nsh

!define ENTRY "Software\Microsoft\Windows\CurrentVersion\Uninstall\bpviz"
!define CLASSES "Software\Classes"
!define KIND "bpviz.project"
!define TASKBAR_NAME "bpviz.window" ; as in window.py
!define SHORTCUT "$SMPROGRAMS\bpviz.lnk"
!define ICON "$INSTDIR\runtime\bpviz.ico"
!define PYTHONW "$INSTDIR\runtime\pythonw.exe"
!define WINDOW '-I "$INSTDIR\runtime\window.py"'
!define /ifndef PBS_MARQUEE 8
!define LIST "runtime\installed.txt"

Name bpviz
Caption "bpviz ${VERSION} Setup"
BrandingText "bpviz ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\bpviz"
InstallDirRegKey HKCU "${ENTRY}" InstallLocation

!define MUI_ICON bpviz.ico
!define MUI_UNICON bpviz.ico
!define MUI_WELCOMEFINISHPAGE_BITMAP side.bmp
!define MUI_WELCOMEPAGE_TITLE "Install bpviz ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "Watch a back-propagation network learn from your own data, and see \
  every number.$\n$\nbpviz is installed for you alone, and needs neither Python nor an \
  administrator. An earlier version is replaced, and your work is kept."
!insertmacro MUI_PAGE_WELCOME
!define MUI_DIRECTORYPAGE_TEXT_TOP "bpviz goes in this folder, with the licences of Qt, Python and \
  its other parts."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "bpviz is ready"
!define MUI_FINISHPAGE_TEXT "It is in the Start menu. In its window, Space trains the example, \
  Ctrl+O opens a file of yours, and F1 shows the manual.$\n$\nIn any new terminal, bpviz \
  --help lists the commands."
!define MUI_FINISHPAGE_TEXT_LARGE
!define MUI_FINISHPAGE_RUN
!define MUI_FINISHPAGE_RUN_TEXT "Open bpviz now"
!define MUI_FINISHPAGE_RUN_FUNCTION Open
!define MUI_FINISHPAGE_NOREBOOTSUPPORT
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "bpviz will be removed. Your projects, autosaves and \
  preferences are kept, as is anything that you put in its folder."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

Var Old ; the folder of the copy that is to be removed

!macro Refuse words
  MessageBox MB_ICONSTOP "${words}" /SD IDOK
  SetErrorLevel 2
  Abort "${words}"
!macroend

; Leaves the exit status in $0.
!macro Step folder step
  nsExec::ExecToLog '"${folder}\runtime\python.exe" -I "${folder}\runtime\steps.py" ${step}'
  Pop $0
!macroend

!macro Status words
  SetDetailsPrint both
  DetailPrint "${words}"
  SetDetailsPrint listonly
!macroend

!macro TellExplorer
  System::Call 'shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)'
!macroend

; NSIS wants the uninstaller's functions apart, with names that begin with "un.".
!macro Removal un
  ; Windows will not open a program for writing while it runs.
  Function ${un}WaitUntilClosed
    Pop $1
    ${DoWhile} ${FileExists} $1
      ClearErrors
      FileOpen $0 $1 a
      ${IfNot} ${Errors}
        FileClose $0
        ${Break}
      ${EndIf}
      ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
          "bpviz is running. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
        SetErrorLevel 2
        Abort "bpviz is running, so nothing was changed."
      ${EndIf}
    ${Loop}
  FunctionEnd

  Function ${un}RemoveOld
    ${IfNot} ${FileExists} "$Old\${LIST}"
      Return
    ${EndIf}
    Push "$Old\runtime\pythonw.exe"
    Call ${un}WaitUntilClosed
    Push "$Old\runtime\python.exe"
    Call ${un}WaitUntilClosed
    !insertmacro Status "Removing the installed version…"
    SetOutPath $TEMP
    !insertmacro Step $Old leave_path
    !insertmacro Step $Old forget_kernels
    SetDetailsPrint none
    FileOpen $2 "$Old\${LIST}" r
    ${Do}
      FileReadUTF16LE $2 $1
      ${TrimNewLines} $1 $1
      ${If} $1 == ""
        ${Break}
      ${ElseIf} ${FileExists} "$Old\$1\*.*"
        Delete "$Old\$1\__pycache__\*.pyc"
        RMDir "$Old\$1\__pycache__"
        RMDir "$Old\$1"
      ${Else}
        Delete "$Old\$1"
      ${EndIf}
    ${Loop}
    FileClose $2
    Delete "$Old\${LIST}"
    Delete "$Old\uninstall.exe"
    RMDir "$Old\runtime"
    RMDir $Old
    SetDetailsPrint both
  FunctionEnd
!macroend
!insertmacro Removal ""
!insertmacro Removal "un."

Function .onInit
  ${IfNot} ${RunningX64}
  ${OrIfNot} ${AtLeastBuild} 17763
    !insertmacro Refuse "bpviz needs 64-bit Windows 10 (version 1809 or later) or Windows 11."
  ${EndIf}
FunctionEnd

Function CheckFolder
  ClearErrors
  CreateDirectory $INSTDIR
  GetTempFileName $0 $INSTDIR
  ${If} ${Errors}
    !insertmacro Refuse "You may not write to $INSTDIR. Choose a folder of your own."
  ${EndIf}
  Delete $0
  ${If} ${FileExists} "$INSTDIR\runtime\python.exe"
  ${AndIfNot} ${FileExists} "$INSTDIR\${LIST}"
    !insertmacro Refuse "$INSTDIR holds another program. Choose another folder."
  ${EndIf}
FunctionEnd

Function MakeShortcut
  ; The folder in which bpviz starts, and so its first file dialog.
  StrCpy $OUTDIR $DOCUMENTS
  CreateDirectory $SMPROGRAMS
  CreateShortcut "${SHORTCUT}" "${PYTHONW}" '${WINDOW}' "${ICON}" 0 SW_SHOWNORMAL "" \
    "Watch a network learn from your own data"
  !insertmacro ComHlpr_CreateInProcInstance ${CLSID_ShellLink} ${IID_IPersistFile} r0 ""
  ${If} $0 P<> 0
    ${IPersistFile::Load} $0 '("${SHORTCUT}", 2).r4'
    ${IUnknown::QueryInterface} $0 '("${IID_IPropertyStore}", .r1)'
    ${If} $4 = 0
    ${AndIf} $1 P<> 0
      System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID})p.r2'
      System::Call '*(&w64 "${TASKBAR_NAME}")p.r4'
      System::Call '*${SYSSTRUCT_PROPVARIANT}(${VT_LPWSTR},, &i8 r4)p.r3'
      ${IPropertyStore::SetValue} $1 '(r2, r3)'
      ${IPropertyStore::Commit} $1 ""
      ${IPersistFile::Save} $0 '("${SHORTCUT}", 1)'
      ${IUnknown::Release} $1 ""
    ${EndIf}
    ${IUnknown::Release} $0 ""
  ${EndIf}
FunctionEnd

Function Register
  WriteRegStr HKCU "${CLASSES}\.bpviz" "" "${KIND}"
  WriteRegStr HKCU "${CLASSES}\${KIND}" "" "bpviz project"
  WriteRegStr HKCU "${CLASSES}\${KIND}\DefaultIcon" "" "${ICON}"
  WriteRegStr HKCU "${CLASSES}\${KIND}\shell\open" FriendlyAppName bpviz
  WriteRegStr HKCU "${CLASSES}\${KIND}\shell\open\command" "" '"${PYTHONW}" ${WINDOW} "%1"'
  !insertmacro TellExplorer
  WriteRegStr HKCU "${ENTRY}" DisplayName bpviz
  WriteRegStr HKCU "${ENTRY}" DisplayVersion "${VERSION}"
  WriteRegStr HKCU "${ENTRY}" DisplayIcon "${ICON}"
  WriteRegStr HKCU "${ENTRY}" InstallLocation $INSTDIR
  WriteRegStr HKCU "${ENTRY}" UninstallString '"$INSTDIR\uninstall.exe"'
  WriteRegStr HKCU "${ENTRY}" QuietUninstallString '"$INSTDIR\uninstall.exe" /S'
  WriteRegDWORD HKCU "${ENTRY}" EstimatedSize ${KILOBYTES}
  WriteRegDWORD HKCU "${ENTRY}" NoModify 1
  WriteRegDWORD HKCU "${ENTRY}" NoRepair 1
FunctionEnd

Function Open
  StrCpy $OUTDIR $DOCUMENTS
  ExecShell "" "${SHORTCUT}"
FunctionEnd

Section
  Call CheckFolder
  ReadRegStr $Old HKCU "${ENTRY}" InstallLocation
  ${If} $Old != ""
    Call RemoveOld
  ${EndIf}
  StrCpy $Old $INSTDIR
  Call RemoveOld

  ; The list and the uninstaller come first, so that an install that is cut short can be removed.
  !insertmacro Status "Copying files…"
  SetOutPath "$INSTDIR\runtime"
  File "${LISTING}"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  Call Register
  SetOutPath $INSTDIR
  File /r "${STAGE}\*"
  Call MakeShortcut

  ${GetParameters} $0
  ClearErrors
  ${GetOptions} $0 /NOPATH $0
  ${If} ${Errors}
    !insertmacro Step $INSTDIR join_path
  ${EndIf}
  !insertmacro Status "Compiling the training code for this computer. This takes a minute or so…"
  ${IfNot} ${Silent} ; a full bar would look stuck
    ${NSD_AddStyle} $mui.InstFilesPage.ProgressBar ${PBS_MARQUEE}
    SendMessage $mui.InstFilesPage.ProgressBar ${PBM_SETMARQUEE} 1 40
  ${EndIf}
  !insertmacro Step $INSTDIR prepare
  ${If} $0 != 0
    SetDetailsView show
    SetErrorLevel 3
    MessageBox MB_ICONEXCLAMATION "bpviz is installed, but its training code could not be \
      compiled. It will try again when it starts." /SD IDOK
  ${EndIf}
  SetDetailsPrint both
SectionEnd

Section Uninstall
  StrCpy $Old $INSTDIR
  Call un.RemoveOld
  Delete "${SHORTCUT}"
  ReadRegStr $0 HKCU "${CLASSES}\.bpviz" ""
  ${If} $0 == "${KIND}"
    DeleteRegKey HKCU "${CLASSES}\.bpviz"
  ${EndIf}
  DeleteRegKey HKCU "${CLASSES}\${KIND}"
  DeleteRegKey HKCU "${ENTRY}"
  !insertmacro TellExplorer
SectionEnd
