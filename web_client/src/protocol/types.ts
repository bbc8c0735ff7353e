// Generated from affray_protocol by web_client/generate_types.py. Do not edit.

export const SUBPROTOCOL = "affray.v1";
export const HOST_PATH = "host";
export const MAX_FRAME = 1048576;

export type Point = readonly [number, number];
export type Value = boolean | number | string | readonly (string | Placement)[] | null;
export type Field = Choice | Number | Toggle | Text | Allocate;
export type Role = "gm" | "player" | "spectator";
export type Piece = TableInfo | Trouble | You | Seat | Roster | Card | Phase | Order | Declaration | Seeds | Prompt | Menu | Clock | Board | Battlefield | Token | Ping | Panel;
export type Body = Previewed | Suggestion | LineRead | Gestured | Lines | Seen | Invitations | FileText | Games | Tables | Players | Done | Fights | Replayed | Story | Proof | Exported | Chunk | Found | EntryRead | EntryForm | Saved | Estimated;
export type Ask = Preview | Suggest | ReadLine | History | ViewAs | Invite | Share | Reissue | ReadFile | Gesture | SendPing | FetchPicture | ListFights | Replay | TellStory | Prove | Export | Fetch | ListGames | OpenTable | OpenLesson | ListTables | ListPlayers | RecoverTable | DeleteTable | Upload | ImportTable | SearchLibrary | DeleteEntry | GrantLibrary | ExportLibrary | ImportLibrary | ReadEntry | ReadPasted | EditEntry | WriteEntry | SaveEntries | Estimate;
export type FromServer = Snapshot | Patch | Ack | Reject | Reply;
export type FromClient = Hello | Respond | Command | Request;

export interface Ack {
  readonly type: "ack";
  readonly id: string;
}

export interface Action {
  readonly id: string;
  readonly label: string;
  readonly fields?: readonly Field[];
  readonly disabled?: string;
  readonly hint?: string;
  readonly group?: string;
  readonly confirm?: string;
  readonly prefill?: boolean;
  readonly preview_only?: boolean;
  readonly guard?: string;
  readonly preview_first?: boolean;
  readonly prefill_from?: number;
  readonly next_step?: number;
}

export interface Allocate {
  readonly kind: "allocate";
  readonly id: string;
  readonly label: string;
  readonly items: readonly Item[];
  readonly slots: readonly Slot[];
  readonly value?: readonly Placement[];
  readonly hint?: string;
}

export interface Answer {
  readonly action: string;
  readonly values?: Readonly<Record<string, Value>>;
  readonly guard?: string;
}

export interface Arrow {
  readonly to: string;
  readonly label?: string;
  readonly friendly?: boolean;
  readonly sealed?: boolean;
}

export interface Backdrop {
  readonly picture: string;
  readonly at: Point;
  readonly size: Point;
  readonly hidden?: boolean;
}

export interface Band {
  readonly label: string;
  readonly size: number;
}

export interface Bar {
  readonly label: string;
  readonly value: number;
  readonly text?: string;
}

export interface Battlefield {
  readonly kind: "field";
  readonly walls: readonly (readonly Point[])[];
  readonly doors: readonly Door[];
  readonly places: readonly Place[];
  readonly unit?: string;
  readonly cell?: number;
  readonly backdrop?: Backdrop | null;
}

export interface Board {
  readonly kind: "board";
  readonly title: string;
  readonly rings: readonly string[];
  readonly sectors: readonly Sector[];
  readonly centre_label?: string;
  readonly centre?: readonly Marker[];
  readonly aside_label?: string;
  readonly aside?: readonly Marker[];
  readonly rim_label?: string;
  readonly rim?: readonly Marker[];
}

export interface Card {
  readonly kind: "card";
  readonly id: string;
  readonly name: string;
  readonly side: string;
  readonly group?: string;
  readonly player?: string;
  readonly npc?: boolean;
  readonly hidden?: boolean;
  readonly out?: boolean;
  readonly meters?: readonly Meter[];
  readonly dice?: readonly Die[];
  readonly stats?: readonly Stat[];
  readonly tags?: readonly Tag[];
  readonly details?: readonly Stat[];
  readonly picture?: string;
  readonly notes?: string;
}

export interface Choice {
  readonly kind: "choice";
  readonly id: string;
  readonly label: string;
  readonly options: readonly Option[];
  readonly optional?: boolean;
  readonly several?: number;
  readonly value?: readonly string[];
  readonly hint?: string;
}

export interface Chunk {
  readonly kind: "chunk";
  readonly data: Uint8Array;
}

export interface Clock {
  readonly kind: "clock";
  readonly left: number;
  readonly total: number;
  readonly paused?: boolean;
}

export interface Command {
  readonly type: "command";
  readonly id: string;
  readonly answer: Answer;
}

export interface Cue {
  readonly act: "block" | "damage" | "declare" | "heal" | "hit" | "miss" | "power";
  readonly targets?: readonly string[];
  readonly actor?: string;
  readonly amount?: number;
  readonly label?: string;
  readonly dice?: readonly Die[];
}

export interface Declaration {
  readonly kind: "declaration";
  readonly who: string;
  readonly name: string;
  readonly state: "awaited" | "locked" | "revealed" | "thinking";
  readonly text?: string;
  readonly previous?: string;
  readonly commitment?: string;
  readonly past?: boolean;
}

export interface DeleteEntry {
  readonly kind: "delete-entry";
  readonly id: string;
}

export interface DeleteTable {
  readonly kind: "delete-table";
  readonly table: string;
}

export interface Die {
  readonly face: number;
  readonly sides?: number;
  readonly note?: string;
  readonly spent?: boolean;
}

export interface Done {
  readonly kind: "done";
}

export interface Door {
  readonly name: string;
  readonly from: Point;
  readonly to: Point;
  readonly open?: boolean;
}

export interface Download {
  readonly name: string;
  readonly text: string;
}

export interface EditEntry {
  readonly kind: "edit-entry";
  readonly entry: Entry;
  readonly values?: Readonly<Record<string, Value>>;
  readonly give?: Entry | null;
}

export interface Entry {
  readonly sort: "character" | "creature" | "encounter" | "power";
  readonly name?: string;
  readonly members?: readonly Member[];
  readonly rest?: string;
  readonly id?: string;
  readonly revision?: string;
}

export interface EntryForm {
  readonly kind: "entry-form";
  readonly entry: Entry;
  readonly fields?: readonly Field[];
  readonly powers?: readonly Entry[];
  readonly command?: Answer | null;
}

export interface EntryRead {
  readonly kind: "entry";
  readonly entry: Entry;
  readonly remarks?: readonly string[];
}

export interface Estimate {
  readonly kind: "estimate";
  readonly entry: Entry;
}

export interface Estimated {
  readonly kind: "estimated";
  readonly text?: string;
  readonly fights?: number;
  readonly chance?: number;
  readonly lines?: readonly string[];
  readonly done?: boolean;
  readonly risk?: "" | "even" | "high" | "low";
}

export interface Export {
  readonly kind: "export";
}

export interface ExportLibrary {
  readonly kind: "export-library";
  readonly ruleset?: string;
}

export interface Exported {
  readonly kind: "exported";
  readonly id: string;
  readonly name: string;
  readonly size: number;
  readonly notes?: readonly string[];
}

export interface Fetch {
  readonly kind: "fetch";
  readonly id: string;
  readonly offset?: number;
}

export interface FetchPicture {
  readonly kind: "fetch-picture";
  readonly id: string;
  readonly offset?: number;
  readonly fight?: number;
}

export interface FightSummary {
  readonly number: number;
  readonly started: number;
  readonly outcome?: string;
  readonly opened?: boolean;
}

export interface Fights {
  readonly kind: "fights";
  readonly fights?: readonly FightSummary[];
  readonly seeds?: readonly SpentSeed[];
}

export interface FileText {
  readonly kind: "file-text";
  readonly text: string;
  readonly warning?: string;
}

export interface Found {
  readonly kind: "found";
  readonly hits?: readonly Hit[];
  readonly total?: number;
  readonly rated_by?: string;
  readonly ratings?: readonly number[];
  readonly credits?: readonly string[];
  readonly blanks?: readonly Option[];
  readonly host?: boolean;
  readonly granted?: boolean;
}

export interface GameInfo {
  readonly id: string;
  readonly name: string;
  readonly about?: string;
  readonly scenarios?: readonly Option[];
  readonly options?: readonly Field[];
  readonly lesson?: Option | null;
  readonly presets?: Readonly<Record<string, Readonly<Record<string, Value>>>>;
  readonly adventure?: Option | null;
}

export interface Games {
  readonly kind: "games";
  readonly games: readonly GameInfo[];
}

export interface Gesture {
  readonly kind: "gesture";
  readonly prompt: string;
  readonly does: "drag" | "tap";
  readonly at: Point;
  readonly who?: string;
  readonly draft?: Answer | null;
}

export interface Gestured {
  readonly kind: "gestured";
  readonly marks: Marks;
  readonly answer?: Answer | null;
  readonly text?: string;
}

export interface GrantLibrary {
  readonly kind: "grant-library";
  readonly granted?: boolean;
  readonly table?: string;
}

export interface Hello {
  readonly type: "hello";
  readonly secret: string;
  readonly name?: string;
  readonly seat?: string;
  readonly edits?: boolean;
  readonly reclaim?: string;
  readonly host_key?: string;
  readonly watch?: boolean;
  readonly lists?: boolean;
}

export interface History {
  readonly kind: "history";
  readonly skip?: number;
}

export interface Hit {
  readonly id: string;
  readonly sort: "character" | "creature" | "encounter" | "power";
  readonly name: string;
  readonly source: "bestiary" | "game" | "library" | "table";
  readonly ruleset?: string;
  readonly rating?: string;
  readonly summary?: string;
  readonly command?: Answer | null;
}

export interface ImportLibrary {
  readonly kind: "import-library";
  readonly id: string;
  readonly ruleset?: string;
  readonly clash?: "" | "replace" | "skip";
}

export interface ImportTable {
  readonly kind: "import-table";
  readonly id: string;
}

export interface Invitation {
  readonly role: "gm" | "players" | "seat" | "watch";
  readonly url: string;
  readonly qr?: readonly string[];
}

export interface Invitations {
  readonly kind: "invitations";
  readonly links: readonly Invitation[];
  readonly note?: string;
  readonly warning?: string;
  readonly can_share?: boolean;
}

export interface Invite {
  readonly kind: "invite";
}

export interface Item {
  readonly id: string;
  readonly label: string;
  readonly face?: number;
  readonly sides?: number;
  readonly note?: string;
  readonly slots?: readonly string[];
}

export interface Line {
  readonly text: string;
  readonly detail?: string;
  readonly tone?: "" | "blow" | "chat" | "declaration" | "heading" | "roll" | "ruling";
  readonly private?: boolean;
  readonly cue?: Cue | null;
}

export interface LineRead {
  readonly kind: "line-read";
  readonly answer?: Answer | null;
  readonly prompt?: string;
  readonly ready?: boolean;
  readonly missing?: readonly string[];
  readonly problem?: string;
  readonly misread?: boolean;
  readonly completions?: readonly string[];
}

export interface Lines {
  readonly kind: "lines";
  readonly lines?: readonly Line[];
  readonly more?: boolean;
}

export interface ListFights {
  readonly kind: "list-fights";
}

export interface ListGames {
  readonly kind: "list-games";
}

export interface ListPlayers {
  readonly kind: "list-players";
  readonly table: string;
}

export interface ListTables {
  readonly kind: "list-tables";
}

export interface Marker {
  readonly die: Die;
  readonly ring?: number;
  readonly owner?: string;
  readonly foe?: boolean;
}

export interface Marks {
  readonly path?: readonly Point[];
  readonly reach?: readonly (readonly Point[])[];
  readonly area?: readonly (readonly Point[])[];
  readonly threats?: readonly string[];
  readonly targets?: readonly string[];
}

export interface Member {
  readonly name: string;
  readonly side: string;
  readonly count: number;
  readonly sheet: string;
  readonly hidden?: boolean;
  readonly character?: boolean;
  readonly rating?: string;
  readonly summary?: string;
}

export interface Menu {
  readonly kind: "menu";
  readonly actions?: readonly Action[];
  readonly order?: number;
}

export interface Meter {
  readonly label: string;
  readonly value?: number | null;
  readonly max?: number;
  readonly bands?: readonly Band[];
  readonly text?: string;
  readonly state?: string;
  readonly alarm?: number;
}

export interface Number {
  readonly kind: "number";
  readonly id: string;
  readonly label: string;
  readonly min: number;
  readonly max: number;
  readonly optional?: boolean;
  readonly value?: number | null;
  readonly hint?: string;
}

export interface OpenLesson {
  readonly kind: "open-lesson";
  readonly ruleset?: string;
}

export interface OpenTable {
  readonly kind: "open-table";
  readonly ruleset?: string;
  readonly scenario?: string;
  readonly file?: string;
  readonly title?: string;
  readonly options?: Readonly<Record<string, Value>>;
  readonly start?: boolean;
  readonly map?: string;
  readonly solo?: boolean;
}

export interface Option {
  readonly id: string;
  readonly label: string;
  readonly disabled?: string;
  readonly hint?: string;
  readonly covers?: readonly string[];
}

export interface Order {
  readonly kind: "order";
  readonly title: string;
  readonly turns?: readonly Turn[];
  readonly track?: number;
}

export interface Panel {
  readonly kind: "panel";
  readonly title: string;
  readonly text?: string;
  readonly columns?: readonly string[];
  readonly rows?: readonly (readonly string[])[];
  readonly bars?: readonly Bar[];
  readonly downloads?: readonly Download[];
  readonly leading?: boolean;
}

export interface Patch {
  readonly type: "patch";
  readonly seq: number;
  readonly set?: Readonly<Record<string, Piece>>;
  readonly drop?: readonly string[];
  readonly log?: readonly Line[];
  readonly ack?: string;
  readonly edit?: Readonly<Record<string, readonly (readonly unknown[])[]>>;
}

export interface Phase {
  readonly kind: "phase";
  readonly title?: string;
  readonly round?: number;
  readonly awaited?: readonly string[];
  readonly held?: boolean;
}

export interface Ping {
  readonly kind: "ping";
  readonly name: string;
  readonly at: Point;
}

export interface Place {
  readonly name: string;
  readonly at: Point;
  readonly size: Point;
  readonly cover?: "" | "full" | "half" | "three-quarters";
  readonly hidden?: boolean;
}

export interface Placement {
  readonly item: string;
  readonly slot: string;
  readonly target?: string;
}

export interface PlayerSummary {
  readonly name: string;
  readonly characters?: readonly string[];
}

export interface Players {
  readonly kind: "players";
  readonly players?: readonly PlayerSummary[];
  readonly fight?: number;
  readonly fighting?: boolean;
}

export interface Preview {
  readonly kind: "preview";
  readonly answer: Answer;
  readonly prompt?: string;
  readonly keep?: boolean;
}

export interface Previewed {
  readonly kind: "previewed";
  readonly lines?: readonly string[];
  readonly panels?: readonly Panel[];
  readonly warnings?: readonly string[];
  readonly guard?: string;
  readonly marks?: Marks | null;
}

export interface Prompt {
  readonly kind: "prompt";
  readonly id: string;
  readonly actor: string;
  readonly name: string;
  readonly title: string;
  readonly actions: readonly Action[];
  readonly text?: string;
  readonly default?: Answer | null;
  readonly mine?: boolean;
  readonly awaited?: boolean;
  readonly sealed?: boolean;
  readonly locked?: boolean;
  readonly answer?: Answer | null;
  readonly order?: number;
  readonly bot?: boolean;
  readonly revision?: string;
}

export interface Proof {
  readonly kind: "proof";
  readonly commitment: string;
  readonly seed: string;
  readonly stirs?: readonly Stir[];
  readonly rolls?: readonly ProvenRoll[];
  readonly declarations?: readonly Unsealed[];
}

export interface Prove {
  readonly kind: "prove";
  readonly commitment: string;
}

export interface ProvenRoll {
  readonly stream: string;
  readonly number: number;
  readonly sides: number;
  readonly face: number;
}

export interface ReadEntry {
  readonly kind: "read-entry";
  readonly id: string;
}

export interface ReadFile {
  readonly kind: "read-file";
  readonly data: Uint8Array;
}

export interface ReadLine {
  readonly kind: "read-line";
  readonly line?: string;
  readonly prompt?: string;
}

export interface ReadPasted {
  readonly kind: "read-pasted";
  readonly text: string;
}

export interface RecoverTable {
  readonly kind: "recover-table";
  readonly table: string;
}

export interface Reissue {
  readonly kind: "reissue";
  readonly link: "players" | "seat" | "second-gm" | "watch";
  readonly seat?: string;
  readonly until_used?: boolean;
}

export interface Reject {
  readonly type: "reject";
  readonly reason: string;
  readonly id?: string;
  readonly retry?: boolean;
  readonly cause?: "" | "asked" | "declined" | "locked" | "taken";
}

export interface Replay {
  readonly kind: "replay";
  readonly fight: number;
  readonly step?: number;
}

export interface Replayed {
  readonly kind: "replayed";
  readonly step: number;
  readonly steps: number;
  readonly view: Readonly<Record<string, Piece>>;
  readonly log?: readonly Line[];
  readonly fresh?: number;
}

export interface Reply {
  readonly type: "reply";
  readonly id: string;
  readonly body: Body;
}

export interface Request {
  readonly type: "request";
  readonly id: string;
  readonly ask: Ask;
}

export interface Respond {
  readonly type: "answer";
  readonly id: string;
  readonly prompt: string;
  readonly answer: Answer;
  readonly replaces?: readonly string[];
}

export interface Roster {
  readonly kind: "roster";
  readonly sides?: readonly Side[];
}

export interface SaveEntries {
  readonly kind: "save-entries";
  readonly entries: readonly Entry[];
  readonly clash?: "" | "replace" | "skip";
}

export interface Saved {
  readonly kind: "saved";
  readonly added?: number;
  readonly replaced?: number;
  readonly unchanged?: number;
  readonly skipped?: number;
  readonly clashes?: readonly string[];
  readonly warning?: string;
}

export interface SearchLibrary {
  readonly kind: "search-library";
  readonly words?: string;
  readonly sort?: "character" | "creature" | "encounter" | "power" | null;
  readonly least?: number | null;
  readonly most?: number | null;
  readonly skip?: number;
  readonly ruleset?: string;
}

export interface Seat {
  readonly kind: "seat";
  readonly id: string;
  readonly name: string;
  readonly role: Role;
  readonly online?: boolean;
}

export interface Sector {
  readonly label: string;
  readonly who?: string;
  readonly note?: string;
  readonly foes?: readonly string[];
  readonly markers?: readonly Marker[];
}

export interface Seeds {
  readonly kind: "seeds";
  readonly commitment?: string;
  readonly spent?: readonly SpentSeed[];
  readonly lapsed?: boolean;
  readonly published_earlier?: number;
}

export interface Seen {
  readonly kind: "seen";
  readonly view: Readonly<Record<string, Piece>>;
  readonly log?: readonly Line[];
}

export interface SendPing {
  readonly kind: "ping";
  readonly at: Point;
}

export interface Share {
  readonly kind: "share";
}

export interface Side {
  readonly name: string;
  readonly combatants: readonly string[];
}

export interface Slot {
  readonly id: string;
  readonly label: string;
  readonly max?: number;
  readonly targets?: readonly Option[];
  readonly one_target?: boolean;
  readonly disabled?: string;
  readonly hint?: string;
  readonly group?: string;
}

export interface Snapshot {
  readonly type: "snapshot";
  readonly seq: number;
  readonly view: Readonly<Record<string, Piece>>;
  readonly log?: readonly Line[];
  readonly more?: boolean;
  readonly ack?: string;
}

export interface SpentSeed {
  readonly commitment: string;
  readonly fight: number;
  readonly published?: boolean;
}

export interface Stat {
  readonly label: string;
  readonly value: string;
  readonly on_field?: boolean;
}

export interface Stir {
  readonly seat: string;
  readonly name: string;
  readonly randomness: string;
  readonly after?: number;
}

export interface Story {
  readonly kind: "story";
  readonly file: Download;
}

export interface Suggest {
  readonly kind: "suggest";
  readonly prompt?: string;
  readonly draft?: Answer | null;
}

export interface Suggestion {
  readonly kind: "suggestion";
  readonly answer: Answer;
  readonly why?: string;
  readonly fields?: readonly Field[];
}

export interface TableInfo {
  readonly kind: "table";
  readonly title: string;
  readonly ruleset: string;
  readonly game: string;
  readonly status: "fighting" | "gathering" | "over";
  readonly outcome?: string;
  readonly winner?: string;
  readonly notes?: readonly string[];
}

export interface TableSummary {
  readonly id: string;
  readonly title: string;
  readonly ruleset: string;
  readonly played: number;
}

export interface Tables {
  readonly kind: "tables";
  readonly tables?: readonly TableSummary[];
}

export interface Tag {
  readonly label: string;
  readonly hint?: string;
}

export interface TellStory {
  readonly kind: "tell-story";
  readonly fight: number;
}

export interface Text {
  readonly kind: "text";
  readonly id: string;
  readonly label: string;
  readonly length: number;
  readonly optional?: boolean;
  readonly lines?: boolean;
  readonly value?: string;
  readonly hint?: string;
  readonly examples?: readonly string[];
  readonly implies?: readonly (readonly [string, string])[];
}

export interface Toggle {
  readonly kind: "toggle";
  readonly id: string;
  readonly label: string;
  readonly value?: boolean;
  readonly hint?: string;
}

export interface Token {
  readonly kind: "token";
  readonly who: string;
  readonly at: Point;
  readonly size: number;
  readonly place?: string;
  readonly ghost?: readonly Point[];
  readonly arrows?: readonly Arrow[];
  readonly spot?: Point | null;
}

export interface Trouble {
  readonly kind: "trouble";
  readonly text: string;
}

export interface Turn {
  readonly label: string;
  readonly who?: string;
  readonly value?: number | null;
  readonly note?: string;
  readonly active?: boolean;
  readonly done?: boolean;
  readonly members?: readonly string[];
}

export interface Unsealed {
  readonly name: string;
  readonly commitment: string;
  readonly salt: string;
  readonly answer: string;
  readonly words: string;
  readonly shown?: string;
}

export interface Upload {
  readonly kind: "upload";
  readonly id: string;
  readonly data: Uint8Array;
  readonly offset?: number;
}

export interface ViewAs {
  readonly kind: "view-as";
  readonly seat?: string;
}

export interface WriteEntry {
  readonly kind: "write-entry";
  readonly entry: Entry;
}

export interface You {
  readonly kind: "you";
  readonly role: Role;
  readonly seat?: string;
  readonly name?: string;
  readonly controls?: readonly string[];
  readonly solo?: boolean;
}
