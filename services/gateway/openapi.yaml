openapi: 3.1.0
info:
  title: skillbus
  version: "1"
  description: |
    The gate between the skills that agents write and the skills that they run.

    What a caller may do follows from its token's role: agent, owner, reviewer,
    auditor, member or subscriber. A reviewer decides only within its scopes. A skill that a token may not see looks like none. Later releases
    may add fields to any answer. Descriptions call a field by its name in Go,
    such as ActiveDigest for active_digest.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: /
security:
  - token: []
tags:
  - {name: skills, description: Draft skills and read them.}
  - {name: decisions, description: What owners and reviewers do.}
  - {name: delivery, description: What an agent receives and may use.}
  - {name: fleet, description: What each machine really holds.}
  - {name: sources, description: Git repositories whose skills become drafts.}
  - {name: runs, description: Triggers and what became of them.}
  - {name: tokens, description: Credentials.}
  - {name: server, description: The log and the state of the gate.}

paths:
  /v1/drafts:
    post:
      operationId: submitDraft
      tags: [skills]
      summary: Submit a draft
      description: >-
        For agents, owners, reviewers and members. Send its fields as JSON, or its folder as a tar archive
        with SKILL.md at the top, of up to 50 MiB and 2,000 files. Submitting the newest
        version again changes nothing.
      parameters:
        - name: wait
          in: query
          schema: {type: boolean}
          description: Hold the answer until the scan has finished, for up to 50 seconds.
        - name: watcher
          in: query
          schema: {type: boolean}
          description: Change nothing if the skill has ever had this digest.
        - name: agent
          in: query
          schema: {type: string}
          description: Whom a new skill belongs to. Only an owner may name another.
        - name: scope
          in: query
          schema: {type: string}
          description: Makes the full name SCOPE/NAME. Without it, a draft whose name another holds goes into its agent's scope.
        - name: project
          in: query
          schema: {type: boolean}
          description: A new skill in the scope is a project's, and is delivered to no other folder.
        - name: base
          in: query
          schema: {type: string}
          description: The full digest of the version that the draft began from. The default is the active one.
        - name: replaces
          in: query
          schema: {type: string}
          description: The digest that the same working copy last submitted. With watcher and base, no other draft is displaced.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Draft"}}
          application/x-tar: {}
      responses:
        "200":
          description: The draft is stored.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Receipt"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills:
    get:
      operationId: listSkills
      tags: [skills]
      summary: List skills by name
      description: For agents and people.
      parameters:
        - name: status
          in: query
          schema: {$ref: "#/components/schemas/Status"}
          description: Only skills whose current version has this status.
        - name: agent
          in: query
          schema: {type: string}
          description: Only this agent's skills.
        - name: category
          in: query
          schema: {type: string}
          description: Only skills of this category.
        - name: tag
          in: query
          schema: {type: string}
          description: Only skills with this tag.
        - name: search
          in: query
          schema: {type: string}
          description: 'What the name, description, category or tags must hold: words or their starts, "whole phrases" and #tags.'
        - {name: sort, in: query, schema: {type: string, enum: [name, newest, relevance], default: name}}
        - name: after
          in: query
          schema: {type: string}
          description: The next of the page before.
        - name: limit
          in: query
          schema: {type: integer, minimum: 0}
          description: 100 by default, and at most 1,000.
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Page"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/selection:
    get:
      operationId: selectSkills
      tags: [skills]
      summary: List every match, for a bulk action
      description: For owners, reviewers and auditors. The filters are those of listSkills.
      parameters:
        - {name: status, in: query, schema: {$ref: "#/components/schemas/Status"}}
        - {name: agent, in: query, schema: {type: string}}
        - {name: category, in: query, schema: {type: string}}
        - {name: tag, in: query, schema: {type: string}}
        - {name: search, in: query, schema: {type: string}}
      responses:
        "200":
          description: The best matches first, and otherwise the newest.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Selection"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/bulk:
    post:
      operationId: actInBulk
      tags: [skills]
      summary: Approve, reject or publish listed versions
      description: For owners and reviewers. A draft that needs reading is not approved. After a 503, some may have been done.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Bulk"}}
      responses:
        "200":
          description: What became of each.
          content:
            application/json: {schema: {$ref: "#/components/schemas/BulkReport"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}:
    parameters: [$ref: "#/components/parameters/skill"]
    get:
      operationId: showSkill
      tags: [skills]
      summary: Show a version, with its findings and history
      description: For agents and people.
      parameters:
        - name: digest
          in: query
          schema: {type: string}
          description: A digest, or its first 8 hex digits or more. By default the current version.
        - name: past
          in: query
          schema: {type: string, enum: [recent]}
          description: >-
            Keep only the last 50 lines of history, those about this version, the last
            revocation, and the versions that the answer names. By default it has all.
      responses:
        "200":
          description: The version.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Detail"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/archive:
    parameters: [$ref: "#/components/parameters/skill"]
    get:
      operationId: downloadSkill
      tags: [skills]
      summary: Download a version's files
      description: >-
        For agents and people. An agent gets the active version, and those that it wrote.
      parameters:
        - name: digest
          in: query
          schema: {type: string}
          description: >-
            A digest, or its first 8 hex digits or more. By default the current version,
            which may be unapproved; to install a skill, name the digest from
            /v1/delivery.
      responses:
        "200":
          description: The folder.
          content:
            application/x-tar: {}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/diff:
    parameters: [$ref: "#/components/parameters/skill"]
    get:
      operationId: diffSkill
      tags: [skills]
      summary: Compare two versions
      description: For agents and people.
      parameters:
        - name: from
          in: query
          schema: {type: string}
          description: A digest. By default the baseline of `to`, which is the active version or the one that it updated. With no baseline, every file is added.
        - name: to
          in: query
          schema: {type: string}
          description: A digest. By default the current version.
      responses:
        "200":
          description: The files that differ.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Diff"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/decisions:
    parameters: [$ref: "#/components/parameters/skill"]
    post:
      operationId: decide
      tags: [decisions]
      summary: Approve, reject or revoke a version, or change its grant
      description: >-
        For owners and reviewers. A repeated id returns the first answer. A digest or scan
        that is out of date is refused with 409. The first of two approvals answers
        awaits_second; its repeat does so while it waits, and is refused once it has lapsed.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Decision"}}
      responses:
        "200":
          description: The decision is in the log.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Outcome"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/sharing:
    parameters: [$ref: "#/components/parameters/skill"]
    put:
      operationId: share
      tags: [decisions]
      summary: Give a skill to every agent, or take it back
      description: For owners.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Sharing"}}
      responses:
        "200":
          description: The skill.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Summary"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/agent:
    parameters: [$ref: "#/components/parameters/skill"]
    put:
      operationId: assign
      tags: [decisions]
      summary: Hand a skill and its triggers to an agent
      description: For owners.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Assignment"}}
      responses:
        "200":
          description: The skill.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Summary"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/erasures:
    parameters: [$ref: "#/components/parameters/skill"]
    post:
      operationId: erase
      tags: [decisions]
      summary: Destroy the text of one version, or of every version
      description: For owners. It cannot be undone, and is refused for an active version.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Erasure"}}
      responses:
        "200":
          description: The erasure is in the log. Unless `unfinished` is set, the text has been deleted.
          content:
            application/json: {schema: {$ref: "#/components/schemas/ErasureReport"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/rescan:
    parameters: [$ref: "#/components/parameters/skill"]
    post:
      operationId: rescan
      tags: [decisions]
      summary: Scan the pending and active versions by the current rules
      description: For owners and reviewers. It undoes no decision.
      responses:
        "200":
          description: The scans are in the log.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Rescan"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/delivery:
    get:
      operationId: getDelivery
      tags: [delivery]
      summary: List what the skills folder should hold
      description: For agents and people.
      parameters:
        - name: after
          in: query
          schema: {type: string}
          description: The etag of an earlier answer. Waits up to 50 seconds for a change.
        - name: project
          in: query
          schema: {type: string}
          description: List this scope's skills alone, for a project's checkout. Without it, no project's skills are listed.
        - name: reports
          in: query
          schema: {type: boolean}
          description: Say true if whatever is installed will be sent to /v1/report. Otherwise the fleet shows the caller as not reporting.
      responses:
        "200":
          description: The active versions.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Delivery"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/report:
    put:
      operationId: report
      tags: [fleet]
      summary: Say what one of the caller's skills folders holds
      description: For whoever syncs. Send it after each new delivery or change, and otherwise every five minutes. Up to 768 KiB.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Report"}}
      responses:
        "200":
          description: The machine's id in the fleet.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Reported"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/fleet:
    get:
      operationId: listMachines
      tags: [fleet]
      summary: List the machines that sync
      description: For owners and auditors. A member gets their own agents' machines, and a reviewer also the skills in its scopes.
      parameters:
        - {name: skill, in: query, schema: {type: string}, description: "Only the machines that hold this skill, lack it, or have yet to confirm its revocation."}
        - {name: id, in: query, schema: {type: string}, description: Only this machine.}
        - {name: agent, in: query, schema: {type: string}, description: Only this agent's machines.}
        - {name: search, in: query, schema: {type: string}, description: "A part of an agent's name, a host or a folder."}
        - {name: only, in: query, schema: {type: string, enum: [behind, silent, ungated, unconfirmed]}, description: A filter. The last needs a skill.}
        - {name: after, in: query, schema: {type: string}, description: The next of the page before.}
        - {name: limit, in: query, schema: {type: integer, maximum: 1000}, description: The default is 50.}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Fleet"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/fleet/use:
    get:
      operationId: listUse
      tags: [fleet]
      summary: Say how much each active skill is used
      description: For owners, auditors and reviewers.
      responses:
        "200":
          description: The skills, the unused first.
          content:
            application/json: {schema: {$ref: "#/components/schemas/FleetUse"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/fleet/machines/{id}:
    delete:
      operationId: forgetMachine
      tags: [fleet]
      summary: Take a machine out of the fleet, until it reports again
      description: For owners whose ceiling covers the agent's.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200":
          description: The machine as it was.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Machine"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/catalog:
    get:
      operationId: searchCatalog
      tags: [delivery]
      summary: Search the approved skills
      description: Lists active versions within the caller's ceiling, and nothing of any draft.
      parameters:
        - name: show
          in: query
          schema: {type: string, enum: [received, published, added, all], default: received}
          description: Which skills to search. `all` is those received or published.
        - name: agent
          in: query
          schema: {type: string}
          description: For a person, the agent whose view to take.
        - name: after
          in: query
          schema: {type: string}
          description: The `next_after` of the page before.
        - name: limit
          in: query
          schema: {type: integer, default: 50, maximum: 1000}
        - name: search
          in: query
          schema: {type: string}
          description: As in listSkills.
        - {name: sort, in: query, schema: {type: string, enum: [name, newest, relevance], default: name}}
      responses:
        "200":
          description: The first matches.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Catalog"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/catalog/{name}:
    parameters: [$ref: "#/components/parameters/skill"]
    put:
      operationId: choose
      tags: [delivery]
      summary: Add a published skill, or remove it
      description: For an agent, or a person who names the agent.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Choice"}}
      responses:
        "200":
          description: The skill, as the agent now has it.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Listing"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/publication:
    parameters: [$ref: "#/components/parameters/skill"]
    put:
      operationId: publish
      tags: [decisions]
      summary: Put a skill in the catalogue, or take it out
      description: For owners. Those who added a skill lose it when it is taken out.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Publication"}}
      responses:
        "200":
          description: The skill.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Summary"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/grant:
    parameters: [$ref: "#/components/parameters/skill"]
    get:
      operationId: getGrant
      tags: [delivery]
      summary: Show what the active version may use
      description: For agents and people.
      responses:
        "200":
          description: Its grant.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/check:
    parameters: [$ref: "#/components/parameters/skill"]
    get:
      operationId: check
      tags: [delivery]
      summary: Ask whether the active version may use a tool, host or level
      description: For agents and people. Any other parameter is refused.
      parameters:
        - name: tool
          in: query
          schema: {type: array, items: {type: string}}
          description: Tools that it would use.
        - name: host
          in: query
          schema: {type: array, items: {type: string}}
          description: Hosts that it would contact.
        - name: level
          in: query
          schema: {$ref: "#/components/schemas/Level"}
          description: The level of the data that it would handle.
      responses:
        "200":
          description: Yes, or no and why.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Verdict"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/runs:
    parameters: [$ref: "#/components/parameters/skill"]
    get:
      operationId: listRuns
      tags: [runs]
      summary: List a skill's recent runs
      description: For agents and people.
      responses:
        "200":
          description: The runs, newest first.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Runs"}}
        default: {$ref: "#/components/responses/refusal"}
    post:
      operationId: trigger
      tags: [runs]
      summary: Run a skill now
      description: For owners and reviewers.
      parameters:
        - name: Idempotency-Key
          in: header
          schema: {type: string}
          description: Makes the request safe to repeat.
      responses:
        "200":
          description: The trigger is in the log.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Run"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/runs/{run}:
    parameters: [$ref: "#/components/parameters/skill", $ref: "#/components/parameters/run"]
    get:
      operationId: showRun
      tags: [runs]
      summary: Show a run
      description: For agents and people.
      parameters:
        - name: while
          in: query
          schema: {$ref: "#/components/schemas/RunStatus"}
          description: Wait up to 50 seconds for the run to leave this status.
      responses:
        "200":
          description: The run.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Run"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/runs/{run}/output:
    parameters: [$ref: "#/components/parameters/skill", $ref: "#/components/parameters/run"]
    get:
      operationId: getRunOutput
      tags: [runs]
      summary: Read what a run's command printed
      description: For agents and people.
      responses:
        "200":
          description: Up to 128 KiB.
          content:
            text/plain: {}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/runs/{run}/claim:
    parameters: [$ref: "#/components/parameters/skill", $ref: "#/components/parameters/run"]
    post:
      operationId: claimRun
      tags: [runs]
      summary: Claim a run
      description: For agents. Of the runners that try, all but one are refused with 409.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Claim"}}
      responses:
        "200":
          description: The run is this runner's.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Run"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/runs/{run}/finish:
    parameters: [$ref: "#/components/parameters/skill", $ref: "#/components/parameters/run"]
    post:
      operationId: finishRun
      tags: [runs]
      summary: Report how a claimed run ended
      description: For agents. It is safe to repeat.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Ending"}}
      responses:
        "200":
          description: The run is closed.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Run"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/runs/{run}/grant:
    parameters: [$ref: "#/components/parameters/skill", $ref: "#/components/parameters/run"]
    get:
      operationId: getRunGrant
      tags: [runs]
      summary: Show what a run may use
      description: For agents and people. A run that is not in progress, or must stop, is refused as a conflict.
      responses:
        "200":
          description: The grant that the run's own version had when the run started.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Grant"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/runs/offered:
    get:
      operationId: listOfferedRuns
      tags: [runs]
      summary: List runs that the agent may claim now
      description: For agents.
      parameters:
        - name: wait
          in: query
          schema: {type: boolean}
          description: Wait up to 50 seconds for there to be one.
      responses:
        "200":
          description: Some of the runs that wait.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Runs"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/runs/troubled:
    get:
      operationId: listTroubledRuns
      tags: [runs]
      summary: List each skill's last run if it failed, was blocked or was not picked up
      description: For agents and people.
      responses:
        "200":
          description: The runs, newest first.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Runs"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/login:
    get:
      operationId: getSignIn
      tags: [tokens]
      summary: Say how a terminal signs in through a browser
      security: []
      responses:
        "200":
          description: The page to open, if the server has an identity provider.
          content:
            application/json: {schema: {$ref: "#/components/schemas/SignIn"}}
        default: {$ref: "#/components/responses/refusal"}
    post:
      operationId: login
      tags: [tokens]
      summary: Trade a one-time code for the built-in owner's token
      description: The server prints the code. The new token ends the old one.
      security: []
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/Login"}}
      responses:
        "200":
          description: The token.
          content:
            application/json: {schema: {$ref: "#/components/schemas/IssuedToken"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/me:
    get:
      operationId: getMe
      tags: [tokens]
      summary: Describe the caller's token
      description: For any token.
      responses:
        "200":
          description: The token, without its secret.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Token"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/sources:
    get:
      operationId: listSources
      tags: [sources]
      summary: List the sources
      description: For owners and auditors.
      responses:
        "200":
          description: The sources, by scope.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Source"}}}
        default: {$ref: "#/components/responses/refusal"}
    post:
      operationId: addSource
      tags: [sources]
      summary: Add a source, or change the settings of one with the same repository
      description: For owners. It then pulls the source. To follow one is to trust everyone who can push there, agents included.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/SourceRequest"}}
      responses:
        "200":
          description: The source. Its drafts follow.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Source"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/sources/{scope}:
    parameters: [{name: scope, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getSource
      tags: [sources]
      summary: Describe a source
      description: For owners and auditors.
      parameters:
        - {name: wait, in: query, schema: {type: boolean}, description: "Hold the answer until its pull and scans have finished, for up to 50 seconds."}
      responses:
        "200":
          description: The source.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Source"}}
        default: {$ref: "#/components/responses/refusal"}
    delete:
      operationId: removeSource
      tags: [sources]
      summary: Remove a source
      description: For owners. Its waiting drafts are withdrawn, and its active skills stay.
      responses:
        "200":
          description: The source as it was.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Source"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/sources/{scope}/pull:
    parameters: [{name: scope, in: path, required: true, schema: {type: string}}]
    post:
      operationId: pullSource
      tags: [sources]
      summary: Look at a source's repository now
      description: For owners. A repository that fails is a result, in the field error.
      responses:
        "200":
          description: The source. Its drafts follow.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Source"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/skills/{name}/keep:
    parameters: [$ref: "#/components/parameters/skill"]
    post:
      operationId: keepSkill
      tags: [sources]
      summary: Leave a skill active although its source has deleted it
      description: For owners and reviewers.
      responses:
        "200":
          description: The skill.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Summary"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/tokens:
    get:
      operationId: listTokens
      tags: [tokens]
      summary: List the tokens that work
      description: For owners and auditors.
      responses:
        "200":
          description: The tokens, by name.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Token"}}}
        default: {$ref: "#/components/responses/refusal"}
    post:
      operationId: createToken
      tags: [tokens]
      summary: Create a token
      description: For owners.
      requestBody:
        required: true
        content:
          application/json: {schema: {$ref: "#/components/schemas/TokenRequest"}}
      responses:
        "200":
          description: The token. Its secret is never shown again.
          content:
            application/json: {schema: {$ref: "#/components/schemas/IssuedToken"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/tokens/{name}:
    parameters: [$ref: "#/components/parameters/token"]
    delete:
      operationId: revokeToken
      tags: [tokens]
      summary: Revoke a token
      description: For owners, up to their ceiling.
      parameters:
        - {name: id, in: query, schema: {type: string}, description: Refuse unless the token has this id.}
      responses:
        "200":
          description: The token that has ended, and those that its holder issued.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Revocation"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/events:
    get:
      operationId: readEvents
      tags: [server]
      summary: Read the log
      description: >-
        For owners, auditors and subscribers. A subscriber does not get the events about tokens, settings and
        the log itself. A failure part way breaks the connection.
      parameters:
        - name: after
          in: query
          schema: {type: string}
          description: The position of the last event that was read.
        - name: follow
          in: query
          schema: {type: boolean}
          description: At the end of the log, wait for more.
      responses:
        "200":
          description: One CloudEvent a line; the schema describes a line.
          content:
            application/x-ndjson: {schema: {$ref: "#/components/schemas/Event"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/status:
    get:
      operationId: getStatus
      tags: [server]
      summary: Say which roles have a live worker, and how much work is waiting
      description: For any token.
      responses:
        "200":
          description: The state of the gate, well or not.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Health"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/verification:
    get:
      operationId: verify
      tags: [server]
      summary: Check every revision and archive
      description: For owners and auditors. A failure part way breaks the connection.
      responses:
        "200":
          description: What is damaged or missing, if anything.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Verification"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/activity:
    get:
      operationId: listActivity
      tags: [server]
      summary: List who did what, newest first
      description: For owners and auditors. Scans and scheduled runs are left out.
      parameters:
        - {name: by, in: query, schema: {type: string}, description: The name of a person or an agent.}
        - {name: skill, in: query, schema: {type: string}, description: "A full name, or a bare one in any scope."}
        - {name: from, in: query, schema: {type: string}, description: "A day in the server's zone, or an RFC 3339 time."}
        - {name: to, in: query, schema: {type: string}, description: "As from, and also included."}
        - {name: before, in: query, schema: {type: string}, description: The next of the page before.}
        - {name: limit, in: query, schema: {type: integer, default: 50, maximum: 1000}}
      responses:
        "200":
          description: One page.
          content:
            application/json: {schema: {$ref: "#/components/schemas/ActivityPage"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/activity/export:
    get:
      operationId: exportActivity
      tags: [server]
      summary: Export who did what, oldest first
      description: For owners and auditors. A failure part way breaks the connection.
      parameters:
        - {name: by, in: query, schema: {type: string}, description: The name of a person or an agent.}
        - {name: skill, in: query, schema: {type: string}, description: "A full name, or a bare one in any scope."}
        - {name: from, in: query, schema: {type: string}, description: "A day in the server's zone, or an RFC 3339 time."}
        - {name: to, in: query, schema: {type: string}, description: "As from, and also included."}
        - {name: format, in: query, schema: {type: string, enum: [csv, json], default: json}}
      responses:
        "200":
          description: All that matches.
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Activity"}}}
            text/csv: {}
        default: {$ref: "#/components/responses/refusal"}

  /v1/backup:
    get:
      operationId: backUp
      tags: [server]
      summary: Copy the whole store
      description: For owners. A failure part way breaks the connection.
      responses:
        "200":
          description: A file for skillbus restore.
          content:
            application/x-ndjson: {}
        default: {$ref: "#/components/responses/refusal"}

  /v1/resume:
    post:
      operationId: resume
      tags: [server]
      summary: Lift the hold that follows a restore or the loss of events
      description: For owners.
      responses:
        "200":
          description: The gate is not held.
          content:
            application/json: {schema: {$ref: "#/components/schemas/Resumption"}}
        default: {$ref: "#/components/responses/refusal"}

  /v1/openapi.yaml:
    get:
      operationId: getOpenAPI
      tags: [server]
      summary: This document
      description: For anyone.
      security: []
      responses:
        "200":
          description: The document.
          content:
            application/yaml: {}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: A skillbus token.}
  parameters:
    skill: {name: name, in: path, required: true, schema: {type: string}, description: "The skill's full name, with its slash as %2F, or its bare name if that is unambiguous."}
    token: {name: name, in: path, required: true, schema: {type: string}, description: The token's name.}
    run: {name: run, in: path, required: true, schema: {type: string}, description: The id of the TriggerFired event.}
  responses:
    refusal:
      description: >-
        The code is invalid (400), unauthenticated (401), forbidden (403), not_found
        (404), conflict (409), over_limit (413) or unavailable (503). Only the last is
        worth repeating unchanged.
      content:
        application/json: {schema: {$ref: "#/components/schemas/Refusal"}}
  # The rest is derived from the Go types: go test ./services/gateway -run GoTypes -update
  schemas:
    Account:
      type: object
      properties:
        subject:
          type: string
        display_name:
          type: string
        groups:
          type: array
          items:
            type: string
          description: Groups are those that give the person rights.
      description: Account is what the identity provider says of a person.
      required: [subject, groups]
    Activity:
      type: object
      properties:
        position:
          type: string
          description: Position is the event's place in the log.
        time:
          type: string
          format: date-time
        by:
          type: string
          description: By is empty if the server acted by itself.
        principal:
          type: string
          description: Principal tells apart people who have had one name. Events of the first release have none.
        event:
          type: string
          description: Event is the event's kind. Unlike the words, it is fit for programs.
        action:
          type: string
        skill:
          type: string
        digest:
          type: string
        object:
          type: string
        note:
          type: string
          description: Note may hold a skill's or a person's own words.
      description: Activity is one event in words. By, Action, Skill and Object read as a sentence.
      required: [position, time, by, event, action]
    ActivityPage:
      type: object
      properties:
        activity:
          type: array
          items:
            $ref: '#/components/schemas/Activity'
        next:
          type: string
          description: Next is the next page's before. It is absent on the last page.
      description: ActivityPage is part of the activity, newest first.
      required: [activity]
    AgentConnected:
      type: object
      properties:
        token:
          type: string
        role:
          type: string
        ceiling:
          type: string
        by:
          type: string
          description: By is empty for the tokens that the server issues itself.
      description: AgentConnected is TokenCreated for an agent that is the issuer's own. It works only while that person may have agents, and never above their ceiling.
      required: [token, role, ceiling]
    ApprovalConfigured:
      type: object
      properties:
        approvers:
          $ref: '#/components/schemas/Approvers'
      description: ApprovalConfigured sets how many people an approval needs. In a log without one, that is one.
      required: [approvers]
    ApprovedUpdate:
      type: object
      properties:
        skill:
          type: string
        number:
          type: integer
        digest:
          type: string
        commit:
          type: string
        set_by:
          type: string
      description: ApprovedUpdate is a version that a rule approved.
      required: [skill, number, digest, commit, set_by]
    Approvers:
      type: string
      description: Approvers says how many people an approval needs.
      enum: ["1", "2", flagged]
    Archive:
      type: object
      properties:
        id:
          type: string
        size:
          type: integer
      description: Archive names bytes that are stored beside the log.
      required: [id, size]
    Assignment:
      type: object
      properties:
        agent:
          type: string
      description: Assignment names the agent that a skill belongs to.
      required: [agent]
    Awaited:
      type: string
      description: Awaited is something that comes without a person, and that the rule waits for.
      enum: [scan, second_opinion, pull]
    Bulk:
      type: object
      properties:
        action:
          $ref: '#/components/schemas/BulkAction'
        skills:
          type: array
          items:
            $ref: '#/components/schemas/Listed'
        reason:
          type: string
          description: Reason is needed to reject.
        unconfined:
          type: boolean
          description: Unconfined leaves unconfined the new skills that declare no tool or domain.
        dry_run:
          type: boolean
          description: DryRun changes nothing, and says which would be left out.
      description: Bulk is one action on up to 200 listed versions. Each succeeds or is left out by itself.
      required: [action, skills]
    BulkAction:
      type: string
      description: BulkAction is what can be done to skills without opening them.
      enum: [approve, reject, publish]
    BulkReport:
      type: object
      properties:
        results:
          type: array
          items:
            $ref: '#/components/schemas/BulkResult'
      description: BulkReport has a result for each skill of a Bulk, in the same order.
      required: [results]
    BulkResult:
      type: object
      properties:
        name:
          type: string
          description: Name is the full name.
        digest:
          type: string
        scan:
          type: string
          description: Scan is empty if none had finished.
        done:
          type: boolean
          description: Done says that it took effect, or that it is the first of two approvals.
        left_out:
          type: string
          description: LeftOut says why nothing was done, in words that follow "it".
        unconfined:
          type: boolean
          description: Unconfined, AwaitsSecond and TooFewApprovers describe an approval.
        awaits_second:
          type: boolean
        too_few_approvers:
          type: boolean
      description: BulkResult is what became of one skill.
      required: [name, digest, scan, done]
    Catalog:
      type: object
      properties:
        skills:
          type: array
          items:
            $ref: '#/components/schemas/Listing'
        total:
          type: integer
          description: Total counts the matches on all pages.
        next_after:
          type: string
          description: NextAfter is the next page's after. It is empty on the last page.
      description: Catalog is a page of the approved skills that match a search.
      required: [skills, total]
    CeilingConfigured:
      type: object
      properties:
        ceiling:
          type: string
      description: CeilingConfigured sets the level that no token's ceiling exceeds.
      required: [ceiling]
    Choice:
      type: object
      properties:
        added:
          type: boolean
        agent:
          type: string
          description: Agent is whom a person chooses for. An agent leaves it out.
      description: Choice adds a published skill to what an agent receives, or removes it.
      required: [added]
    Claim:
      type: object
      properties:
        runner:
          type: string
          description: Runner must differ from the name of every other runner of the agent. The same runner may repeat its claim until it has finished the run.
        seconds:
          type: integer
          description: Seconds is how long the claim lasts. A run that is not finished by then is closed as interrupted, and never repeated.
        sandboxed:
          type: boolean
          description: Sandboxed says that the runner will hold the run to its grant.
      description: Claim asks for the sole right to carry out a run.
      required: [runner, seconds]
    Code:
      type: string
      description: Code is the kind of a Refusal.
      enum: [invalid, unauthenticated, forbidden, not_found, conflict, over_limit, unavailable]
    CodeIssued:
      type: object
      properties:
        expires:
          type: string
          format: date-time
      description: CodeIssued says that a server printed a one-time sign-in code. It ends any earlier one. The event's ID is the code's.
      required: [expires]
    Decision:
      type: object
      properties:
        id:
          type: string
          description: 'ID makes a decision safe to repeat: a repeat returns the first Outcome.'
        verb:
          $ref: '#/components/schemas/Verb'
        digest:
          type: string
        scan:
          type: string
          description: Scan is the scan that the owner saw, and Accept the IDs of its warnings. An approval needs both.
        accept:
          type: array
          items:
            type: string
        unconfined:
          type: boolean
          description: Unconfined is short for that permission in Add. In JSON, false is short for it in Remove. Left out, the skill stays as it was.
        rollback:
          type: boolean
        add:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
          description: Add and Remove edit the grant that the version's Detail shows.
        remove:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
        revision:
          type: integer
          description: Revision, unless it is 0, refuses an approval or a change of grant if the skill has changed in any way since the Detail that had this revision.
        reason:
          type: string
          description: Reason is needed to reject or revoke, and is shown to the agent.
        note:
          type: string
          description: Note goes with an approval or a change of grant into the skill's history.
      description: Decision is an owner's word on one version.
      required: [id, verb, digest]
    Deletion:
      type: object
      properties:
        commit:
          type: string
        time:
          type: string
          format: date-time
        kept_by:
          type: string
          description: KeptBy is the owner who chose to keep the skill. Until one has, or has revoked it, it waits in the queue.
      description: Deletion says that an active skill's source no longer has it.
      required: [commit, time]
    Delivered:
      type: object
      properties:
        name:
          type: string
          description: Name is the full name. The installed folder has it without the scope.
        digest:
          type: string
        unconfined:
          type: boolean
      description: Delivered is one active version.
      required: [name, digest]
    Delivery:
      type: object
      properties:
        etag:
          type: string
          description: ETag changes whenever the rest may have.
        active:
          type: array
          items:
            $ref: '#/components/schemas/Delivered'
          description: Active lists the approved versions that the caller receives.
        grants:
          type: array
          items:
            $ref: '#/components/schemas/Grant'
          description: Grants holds the grant of each of Active, in the same order.
        withdrawn:
          type: array
          items:
            type: string
          description: Withdrawn names the caller's skills that an owner has decided on and that the caller does not receive, so that no copy may stay. It leaves out a damaged skill, and one whose new files an owner has submitted since.
      description: Delivery is what an agent's skills folder should hold.
      required: [etag, active, grants, withdrawn]
    Destination:
      type: object
      properties:
        name:
          type: string
        type:
          type: string
        pending:
          type: integer
          description: Pending counts the events that the notifier has yet to send or pass over.
        failing:
          type: boolean
          description: Failing says that the last attempt failed, and LastError why.
        last_error:
          type: string
        since:
          type: string
          description: Since is when the destination began to fail, recovered or was added.
          format: date-time
        set_aside:
          type: integer
          description: SetAside counts the events that were given up on, because the receiver kept refusing them. Each is a MessageSetAside in the log.
      description: Destination is how the notifier is faring with one place that it sends to. No field holds a secret, or any of an address but a host that the configuration file states.
      required: [name, type, pending, failing, since, set_aside]
    Detail:
      type: object
      properties:
        name:
          type: string
          description: 'Name is the full name: NAME, or SCOPE/NAME.'
        status:
          $ref: '#/components/schemas/Status'
        digest:
          type: string
        standing:
          $ref: '#/components/schemas/Standing'
        active_digest:
          description: ActiveDigest is nil when no version is active.
          oneOf:
            - type: string
            - type: "null"
        flagged:
          type: boolean
        scanned:
          type: boolean
        warnings:
          type: integer
        awaits_opinion:
          type: boolean
          description: AwaitsOpinion says that it cannot be approved until the model has answered or failed.
        votes:
          type: array
          items:
            $ref: '#/components/schemas/Vote'
          description: Votes wait for a second person. They may be on any version.
        too_few_approvers:
          type: boolean
          description: TooFewApprovers says that the waiting draft needs two people, and that fewer are eligible.
        reason:
          type: string
          description: Reason is why an owner rejected or revoked the current version.
        description:
          type: string
        classification_ceiling:
          type: string
        category:
          type: string
        tags:
          type: array
          items:
            type: string
        agent:
          type: string
        shared:
          type: boolean
        published:
          type: boolean
          description: Published says that agents may add it, and Public that the public index lists it while its active version is PUBLIC.
        public:
          type: boolean
        added:
          type: integer
          description: Added tells those who review how many agents have added it.
        project:
          type: boolean
          description: Project says that the skill lies in a project's checkout, and is delivered to no other folder.
        unassigned:
          type: boolean
          description: Unassigned says that Agent is an owner, or an agent whose token is revoked. The skill's triggers then wake nobody.
        unconfined:
          type: boolean
          description: Unconfined describes the active version.
        withheld:
          type: boolean
          description: Withheld tells an owner that the active version is above the ceiling of Agent, which therefore has no version of the skill.
        rejected_update:
          $ref: '#/components/schemas/Rejection'
          description: RejectedUpdate is set if the skill stays active although its newest draft was rejected.
        from_source:
          type: boolean
          description: FromSource says that the skill's scope has a source, and so takes no other draft.
        origin:
          $ref: '#/components/schemas/Origin'
          description: Origin is where a source found the current version. Agents do not get it.
        following:
          $ref: '#/components/schemas/Following'
          description: Following tells a reviewer of a waiting draft that a followed source made.
        deleted_upstream:
          $ref: '#/components/schemas/Deletion'
          description: DeletedUpstream is set if the skill is active and its source has lost it.
        damage:
          type: string
          description: Damage says why the skill is held back from agents.
        updated:
          type: string
          format: date-time
        version:
          $ref: '#/components/schemas/Version'
          description: Version is the version that was asked for, by default the current one. The fields from here to NextRuns describe it.
        findings:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
        finding_count:
          type: integer
        usage:
          $ref: '#/components/schemas/Usage'
        archive_size:
          type: integer
          description: ArchiveSize is in bytes, and is given to those who may read its files.
        grant:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
          description: 'Grant is the version''s if it is active, and otherwise what approving it gives: what it declares, with the owner''s earlier additions and removals.'
        baseline:
          type: string
          description: Baseline is the digest of the approved version to compare it with, if there is one, and News what it has beyond that version, if anything.
        news:
          $ref: '#/components/schemas/News'
        undoes:
          type: string
          description: Undoes is the digest of the active version, if the waiting draft began from another and so lacks what the active one changed.
        approvable:
          type: boolean
          description: 'Approvable tells an owner that approving it would settle something: it is not active, or it is held back, or a rescan has found new warnings.'
        forbidden:
          type: string
          description: Forbidden tells one who approves other versions why they may not approve this one, or widen its grant.
        approvers:
          type: integer
          description: Approvers is how many people it takes to approve it, or to widen its grant.
        excluded:
          type: array
          items:
            $ref: '#/components/schemas/Exclusion'
          description: Excluded tells an owner which agents would receive the version, were it not above their ceilings.
        next_runs:
          type: array
          items:
            type: string
            format: date-time
          description: NextRuns is empty if Grant has no triggers, or quiet hours silence them all.
        silenced:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
          description: Silenced has the triggers of Grant that quiet hours always silence.
        versions:
          type: array
          items:
            $ref: '#/components/schemas/Version'
          description: Versions is every version, in order of first submission, unless only the recent past was asked for.
        history:
          type: array
          items:
            $ref: '#/components/schemas/Entry'
        history_omitted:
          type: integer
          description: Omitted counts the lines left out of History when only the recent past was asked for.
        revision:
          type: integer
          description: Revision, which only a person gets, counts the skill's events other than triggers, runs and agents' choices from the catalogue.
      description: Detail is one version of a skill, with all that an owner needs to decide.
      required: [name, status, digest, standing, active_digest, flagged, scanned, warnings, description, classification_ceiling, agent, shared, unconfined, updated, version, findings, finding_count, usage, grant, next_runs, versions, history]
    Diff:
      type: object
      properties:
        from:
          type: string
          description: From is empty when there is nothing to compare with.
        to:
          type: string
        files:
          type: array
          items:
            $ref: '#/components/schemas/FileChange'
      description: Diff is what changed between two versions.
      required: [from, to, files]
    Doubt:
      type: string
      description: Doubt is why a machine has yet to confirm a revocation.
      enum: [holds, ungated_copy, no_report]
    Draft:
      type: object
      properties:
        name:
          type: string
        description:
          type: string
        content:
          type: string
          description: the Markdown instructions
        classification_ceiling:
          $ref: '#/components/schemas/Level'
        requires_tools:
          type: array
          items:
            type: string
        network_domains:
          type: array
          items:
            type: string
        triggers:
          type: array
          items:
            $ref: '#/components/schemas/SkillTrigger'
        files:
          oneOf:
            - type: object
              additionalProperties:
                type: string
            - type: array
              items:
                $ref: '#/components/schemas/DraftFile'
      description: Draft is a skill given as fields, as an agent sends it.
      required: [name, description, content]
    DraftFile:
      type: object
      properties:
        path:
          type: string
        content:
          type: string
        executable:
          type: boolean
      description: DraftFile is a text file beside a draft's SKILL.md.
      required: [path, content]
    DraftWithdrawn:
      type: object
      properties:
        digest:
          type: string
        commit:
          type: string
        pull:
          type: string
      description: DraftWithdrawn says that a source no longer has the waiting draft's files.
      required: [digest, commit, pull]
    Ending:
      type: object
      properties:
        runner:
          type: string
        outcome:
          $ref: '#/components/schemas/EventsOutcome'
        detail:
          type: string
          description: Detail is one line, which subscribers can read. Output they cannot.
        output:
          type: string
          contentEncoding: base64
        reached_hosts:
          type: array
          items:
            type: string
        blocked_hosts:
          type: array
          items:
            type: string
          description: BlockedHosts holds names and addresses.
        refused_tools:
          type: array
          items:
            type: string
          description: RefusedTools are those that the agent was not allowed to use.
      description: Ending is a runner's report on a run that it claimed.
      required: [runner, outcome]
    Entry:
      type: object
      properties:
        time:
          type: string
          format: date-time
        event:
          type: string
        by:
          type: string
        digest:
          type: string
        note:
          type: string
      description: Entry is one line of a skill's history.
      required: [time, event]
    Erasure:
      type: object
      properties:
        digest:
          type: string
          description: Digest names the version. Without it, every version is erased.
        reason:
          type: string
          description: Reason stays in the log for ever, so it must not quote the secret.
      description: Erasure asks for a version's text to be destroyed. It is safe to repeat.
      required: [reason]
    ErasureReport:
      type: object
      properties:
        name:
          type: string
        erased:
          type: array
          items:
            $ref: '#/components/schemas/NamedVersion'
          description: Erased lists the versions that were asked for, including any erased before.
        remaining:
          type: array
          items:
            $ref: '#/components/schemas/NamedVersion'
          description: 'Remaining lists the versions that may hold the same text: the skill''s others, and the same files under other names.'
        unfinished:
          type: string
          description: Unfinished says why some of the text is still on disk. The server goes on by itself.
        clustered:
          type: boolean
          description: Clustered says that the text stays in the NATS nodes' Raft logs for a while.
      description: ErasureReport is the answer to an Erasure.
      required: [name, erased, remaining]
    Event:
      type: object
      properties:
        specversion:
          type: string
        id:
          type: string
        source:
          type: string
        type:
          type: string
          description: Type ends in the name of Data, such as dev.skillbus.SkillCreated.
        subject:
          type: string
          description: Subject is the skill's full name, NAME or SCOPE/NAME, or Server.
        time:
          type: string
          format: date-time
        schemaversion:
          type: integer
        revision:
          type: integer
          description: Revision counts the subject's events from 1, without gaps. Events that may be trimmed repeat the current revision.
        principal:
          type: string
          description: Principal is the ID of the person or agent who asked for the event. It is empty if the server acted by itself, and in events of the first release.
        traceparent:
          type: string
        tracestate:
          type: string
        position:
          type: string
          description: Position is the event's place in the log. The HTTP API sets it; over NATS it is the message's stream sequence.
        erased:
          type: boolean
          description: 'Erased marks a stub: an event of an erased version, without its text.'
        data:
          description: Data is a pointer to one of this package's event types.
          anyOf:
            - $ref: '#/components/schemas/AgentConnected'
            - $ref: '#/components/schemas/ApprovalConfigured'
            - $ref: '#/components/schemas/CeilingConfigured'
            - $ref: '#/components/schemas/CodeIssued'
            - $ref: '#/components/schemas/DraftWithdrawn'
            - $ref: '#/components/schemas/FollowProposed'
            - $ref: '#/components/schemas/GateResumed'
            - $ref: '#/components/schemas/GrantChanged'
            - $ref: '#/components/schemas/GrantPrepared'
            - $ref: '#/components/schemas/LogErased'
            - $ref: '#/components/schemas/LogRestored'
            - $ref: '#/components/schemas/LogTrimmed'
            - $ref: '#/components/schemas/MessageSetAside'
            - $ref: '#/components/schemas/OpinionConfigured'
            - $ref: '#/components/schemas/OpinionRecorded'
            - $ref: '#/components/schemas/OwnerSignedIn'
            - $ref: '#/components/schemas/PersonAdmitted'
            - $ref: '#/components/schemas/PersonSuspended'
            - $ref: '#/components/schemas/RunDismissed'
            - $ref: '#/components/schemas/RunFinished'
            - $ref: '#/components/schemas/RunStarted'
            - $ref: '#/components/schemas/ScannerConfigured'
            - $ref: '#/components/schemas/ScheduleConfigured'
            - $ref: '#/components/schemas/SessionEnded'
            - $ref: '#/components/schemas/SessionStarted'
            - $ref: '#/components/schemas/SignInConfigured'
            - $ref: '#/components/schemas/SkillAdded'
            - $ref: '#/components/schemas/SkillApproved'
            - $ref: '#/components/schemas/SkillAssigned'
            - $ref: '#/components/schemas/SkillCreated'
            - $ref: '#/components/schemas/SkillDeletedUpstream'
            - $ref: '#/components/schemas/SkillErased'
            - $ref: '#/components/schemas/SkillKept'
            - $ref: '#/components/schemas/SkillPublished'
            - $ref: '#/components/schemas/SkillRejected'
            - $ref: '#/components/schemas/SkillRemoved'
            - $ref: '#/components/schemas/SkillRevoked'
            - $ref: '#/components/schemas/SkillScanned'
            - $ref: '#/components/schemas/SkillShared'
            - $ref: '#/components/schemas/SkillUnpublished'
            - $ref: '#/components/schemas/SkillUnshared'
            - $ref: '#/components/schemas/SourceAdded'
            - $ref: '#/components/schemas/SourceFailed'
            - $ref: '#/components/schemas/SourceFetched'
            - $ref: '#/components/schemas/SourcePulled'
            - $ref: '#/components/schemas/SourceRemoved'
            - $ref: '#/components/schemas/SourceStalled'
            - $ref: '#/components/schemas/TeamTokenCreated'
            - $ref: '#/components/schemas/TerminalSignedIn'
            - $ref: '#/components/schemas/TokenCreated'
            - $ref: '#/components/schemas/TokenReplaced'
            - $ref: '#/components/schemas/TokenRevoked'
            - $ref: '#/components/schemas/TriggerFired'
            - $ref: '#/components/schemas/UpdatesApproved'
            - $ref: '#/components/schemas/VoteCast'
            - $ref: '#/components/schemas/VotesRejected'
      description: Event is a CloudEvent in its JSON form.
      required: [specversion, id, source, type, subject, time, schemaversion, revision, data]
    EventsOutcome:
      type: string
      description: Outcome is how a run ended.
      enum: [succeeded, failed, timed_out, interrupted, stopped, unclaimed]
    Exclusion:
      type: object
      properties:
        agent:
          type: string
        ceiling:
          type: string
        loses:
          type: boolean
          description: Loses says that the agent receives the version that is active now.
      description: Exclusion is an agent whose ceiling is below a version's. While that version is active, the agent has no version of the skill.
      required: [agent, ceiling, loses]
    Fault:
      type: object
      properties:
        skill:
          type: string
          description: Skill is empty if the log does not tell which one is affected.
        digest:
          type: string
          description: Digest names the version whose archive is at fault.
        problem:
          type: string
        remedy:
          type: string
      description: Fault is something in the store that is damaged or missing.
      required: [problem, remedy]
    FileChange:
      type: object
      properties:
        path:
          type: string
        change:
          type: string
          description: Change is "added", "removed" or "changed".
        note:
          type: string
          description: Note describes what Unified cannot show, such as the executable bit.
        unified:
          type: string
      description: FileChange is what changed in one file.
      required: [path, change]
    Finding:
      type: object
      properties:
        id:
          type: string
          description: ID stays the same across versions while the text is unchanged.
        rule:
          type: string
        severity:
          type: string
        file:
          type: string
        line:
          type: integer
        message:
          type: string
        excerpt:
          type: string
        remedy:
          type: string
      description: Finding is something that the scanner saw.
      required: [id, rule, severity, file, line, message]
    Fleet:
      type: object
      properties:
        machines:
          type: array
          items:
            $ref: '#/components/schemas/Machine'
        next:
          type: string
          description: Next is the after of the next page, if there is one.
        counts:
          $ref: '#/components/schemas/FleetCounts'
          description: Counts covers every page, whatever the filter.
        spread:
          $ref: '#/components/schemas/Spread'
          description: Spread is set if a skill was named.
      description: Fleet is a page of machines, in order of agent, host and folder.
      required: [machines, counts]
    FleetCounts:
      type: object
      properties:
        all:
          type: integer
        behind:
          type: integer
        silent:
          type: integer
        ungated:
          type: integer
        unconfirmed:
          type: integer
      description: FleetCounts says how many machines each filter selects.
      required: [all, behind, silent, ungated, unconfirmed]
    FleetUse:
      type: object
      properties:
        skills:
          type: array
          items:
            $ref: '#/components/schemas/SkillUse'
      description: 'FleetUse lists the active skills: the unused first, then the unknown, each by name.'
      required: [skills]
    FollowProposed:
      type: object
      properties:
        scope:
          type: string
        url:
          type: string
        ref:
          type: string
          description: Ref is a branch or a tag, or empty for the default branch.
        path:
          type: string
          description: Path is the folder to search, or empty for the whole repository.
        agent:
          type: string
          description: Agent is whom its new skills belong to.
        ceiling:
          type: string
          description: Ceiling is the highest level that its drafts may have.
        follow_seconds:
          type: integer
          description: FollowSeconds is how long an update that asks for nothing new waits to be approved by rule. Without it, every update waits for a person.
        by:
          type: string
        with:
          type: string
          description: With is the owner whose FollowProposed this completes, if following needed two.
      description: FollowProposed is the first of the two approvals that following a source needs. It adds the source, unfollowed, if the scope has none, and changes none that it has.
      required: [scope, url, agent, ceiling, by]
    FollowReason:
      type: string
      description: FollowReason is why a followed source's draft waits for a person.
      enum: [first_version, overruled, new_warning, new_fact, not_fully_scanned, changed_declaration, changed_unasked, secret_or_folder, held_back, follower_lost_right, followed_by_one]
    FollowRule:
      type: object
      properties:
        source:
          type: string
          description: Source is the scope of the source that is followed.
        set_by:
          type: string
          description: SetBy is the name of the owner who follows it, and Principal that owner's ID.
        principal:
          type: string
        wait_seconds:
          type: integer
          description: WaitSeconds is how old an update had to be.
        baseline:
          type: string
          description: Baseline is the digest of the version that it asked for no more than.
        commit:
          type: string
      description: FollowRule is the standing approval under which no person approved a version. A SourceAdded has come before, at which a reader that would misread it stops.
      required: [source, set_by, principal, wait_seconds, baseline, commit]
    FollowVote:
      type: object
      properties:
        by:
          type: string
        agent:
          type: string
        follow_seconds:
          type: integer
        too_few_approvers:
          type: boolean
          description: TooFewApprovers says that no other owner can agree.
      description: FollowVote is one owner's wish to follow a source, which waits for another's.
      required: [by, agent, follow_seconds]
    Following:
      type: object
      properties:
        reasons:
          type: array
          items:
            $ref: '#/components/schemas/FollowReason'
          description: Reasons say why it waits for a person.
        approves_at:
          type: string
          description: ApprovesAt is set if there are no Reasons. The rule approves the draft then, or once it no longer Awaits anything, unless that gives it a reason.
          format: date-time
        awaits:
          $ref: '#/components/schemas/Awaited'
        behind_since:
          type: string
          description: BehindSince is set if the source keeps changing the skill before the wait is over. It is when the first of those drafts came.
          format: date-time
      description: Following is what the rule of a followed source will do with a waiting draft.
    GateResumed:
      type: object
      properties:
        lost:
          type: array
          items:
            $ref: '#/components/schemas/Span'
          description: Lost holds the positions of the lost events that the owner let pass.
        by:
          type: string
      description: GateResumed says that an owner has checked a restored or damaged log.
      required: [by]
    Grant:
      type: object
      properties:
        name:
          type: string
        status:
          $ref: '#/components/schemas/Status'
          description: Status describes the current version.
        digest:
          type: string
          description: Digest is empty if the caller receives no active version. Nothing is then allowed.
        requires_tools:
          type: array
          items:
            type: string
        network_domains:
          type: array
          items:
            type: string
        classification_ceiling:
          $ref: '#/components/schemas/Level'
        read:
          type: array
          items:
            type: string
          description: Read and Write are the folders that a run may reach, and Secrets the names of the variables that it is given.
        write:
          type: array
          items:
            type: string
        secrets:
          type: array
          items:
            type: string
        unconfined:
          type: boolean
          description: Unconfined lifts the limits on tools and hosts. It opens no folder and no secret.
        triggers:
          type: array
          items:
            $ref: '#/components/schemas/Trigger'
      description: 'Grant is what one version of a skill may use: the active one, or a run''s.'
      required: [name, status, digest, requires_tools, network_domains, classification_ceiling, unconfined]
    GrantChanged:
      type: object
      properties:
        decision:
          type: string
        digest:
          type: string
        by:
          type: string
        grant:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
          description: Grant is the whole grant from now on. Added and Removed say how it differs from the one before.
        added:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
        removed:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
        with:
          type: string
          description: With is the person whose vote the decision completes, if it needed two.
        note:
          type: string
      description: GrantChanged gives the active version another grant.
      required: [decision, digest, by, grant]
    GrantPrepared:
      type: object
      properties:
        decision:
          type: string
        digest:
          type: string
        by:
          type: string
        grant:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
          description: Grant is the whole grant.
      description: GrantPrepared comes just before a SkillApproved whose grant is not simply what the manifest declares. It takes effect with the approval that has the same decision ID, and never without it.
      required: [decision, digest, by, grant]
    Group:
      type: object
      properties:
        name:
          type: string
        role:
          type: string
        ceiling:
          type: string
        scopes:
          type: array
          items:
            type: string
      description: Group gives its rights to the people whom the provider puts in it.
      required: [name, role, ceiling]
    Health:
      type: object
      properties:
        workers:
          type: array
          items:
            $ref: '#/components/schemas/Workers'
          description: Workers has an entry for every role.
        queue:
          $ref: '#/components/schemas/Queue'
        held:
          type: string
          description: Held says why agents and triggers wait for an owner, if they do.
        problems:
          type: array
          items:
            $ref: '#/components/schemas/Problem'
          description: Problems lists the parts of live processes that are stuck or failing.
        lags:
          type: array
          items:
            $ref: '#/components/schemas/Lag'
          description: Lags has an entry for each role that takes work from the log, and for an owner one for each subscriber.
        destinations:
          type: array
          items:
            $ref: '#/components/schemas/Destination'
          description: Destinations says how notifications are faring. Only an owner gets it.
      description: Health says whether the gate is doing its work.
      required: [workers, queue, lags]
    Held:
      type: object
      properties:
        name:
          type: string
        digest:
          type: string
        edited:
          type: boolean
          description: Edited says that the files differ from that version.
      description: Held is a version that is in a folder.
      required: [name, digest]
    Holding:
      type: object
      properties:
        name:
          type: string
        digest:
          type: string
        version:
          type: integer
          description: Version is its number, or 0 if the log has no such version.
        state:
          $ref: '#/components/schemas/HoldingState'
        loads:
          type: integer
        last_load:
          type: string
          format: date-time
      description: Holding is a version on a machine.
      required: [name, digest, state]
    HoldingState:
      type: string
      description: HoldingState is how a version on a machine stands with the gate.
      enum: [current, edited, outdated, withdrawn, revoked]
    Install:
      type: string
      description: Install says why an agent gets a skill, or that it does not.
      enum: [own, shared, added, available]
    IssuedToken:
      type: object
      properties:
        id:
          type: string
          description: ID names this token alone. Principal names its holder, and outlasts a replaced token.
        principal:
          type: string
        name:
          type: string
        role:
          $ref: '#/components/schemas/Role'
        ceiling:
          $ref: '#/components/schemas/Level'
        created:
          type: string
          format: date-time
        scopes:
          type: array
          items:
            type: string
          description: Scopes are those in which a reviewer decides. With none, it decides everywhere.
        by:
          type: string
          description: By is the owner who created it, or empty if the server did.
        revoked_issuer:
          type: string
          description: RevokedIssuer names the owner who let its holder in, if that owner has since been revoked.
        counts_as:
          type: string
          description: CountsAs names the owner whom its holder counts as where two must approve, since that owner has seen its secret.
        person:
          type: string
          description: Person is whose own agent this is.
        paused_by:
          type: string
          description: PausedBy names the person who has lost the rights that this token depends on. It works again when they have them back.
        account:
          $ref: '#/components/schemas/Account'
          description: Account is set for a person who signs in at the identity provider.
        secret:
          type: string
        nats_url:
          type: string
          description: NATSURL is where agents and subscribers connect, if they can.
      description: IssuedToken is a new token. The server cannot show Secret again.
      required: [id, principal, name, role, ceiling, created, secret]
    Lag:
      type: object
      properties:
        role:
          type: string
          description: Role is a worker's role, or "subscriber".
        name:
          type: string
          description: Name is a subscriber's token.
        events:
          type: integer
          description: Events counts those that it has yet to acknowledge.
          minimum: 0
      description: Lag is how far one reader of the log is behind.
      required: [role, events]
    Level:
      type: string
      description: Level says how sensitive data is. Levels compare with < and >.
      enum: [PUBLIC, INTERNAL, CONFIDENTIAL, RESTRICTED]
    Listed:
      type: object
      properties:
        name:
          type: string
          description: Name is the full name.
        digest:
          type: string
        scan:
          type: string
          description: Scan is empty if none had finished.
      description: Listed is a version as a list showed it.
      required: [name, digest, scan]
    Listing:
      type: object
      properties:
        name:
          type: string
        digest:
          type: string
        description:
          type: string
        classification_ceiling:
          type: string
        category:
          type: string
        tags:
          type: array
          items:
            type: string
        install:
          $ref: '#/components/schemas/Install'
          description: Install is empty unless the listing is an agent's.
      description: Listing describes an active version, and nothing of any draft after it. A skill that has no such version for the caller has only its name and Install.
      required: [name, digest, description]
    Loads:
      type: object
      properties:
        name:
          type: string
        count:
          type: integer
          minimum: 0
          maximum: 4294967295
        last:
          type: string
          format: date-time
      description: Loads counts how often a skill has ever been loaded from one folder.
      required: [name, count, last]
    LogErased:
      type: object
      properties:
        stubs:
          type: array
          items:
            $ref: '#/components/schemas/Stub'
          description: Stubs is empty in a backup, which has each stub where its event was.
      description: LogErased is the tombstone of an erased version's events. It comes before they are deleted, and a reader of the whole log takes each stub in its event's place.
      required: [stubs]
    LogRestored:
      type: object
      properties:
        backup_time:
          type: string
          format: date-time
        first:
          type: integer
          description: First is the position of the first restored event.
          minimum: 0
      description: LogRestored says that the log was filled from a backup, which may lack later revocations. Agents' tokens, delivery and triggers wait for GateResumed.
      required: [backup_time, first]
    LogTrimmed:
      type: object
      properties:
        positions:
          type: array
          items:
            $ref: '#/components/schemas/Span'
          description: Positions are those of the events to be removed, in order.
      description: LogTrimmed announces the removal of old trigger and run events, so that the gap they leave is not taken for damage.
      required: [positions]
    Login:
      type: object
      properties:
        code:
          type: string
      description: Login trades a one-time code for a token.
      required: [code]
    Machine:
      type: object
      properties:
        id:
          type: string
        agent:
          type: string
        host:
          type: string
        folder:
          type: string
        last_seen:
          type: string
          format: date-time
        state:
          $ref: '#/components/schemas/MachineState'
        behind:
          type: boolean
          description: Behind says that it holds other than what its agent receives, whatever its state.
        unconfirmed:
          $ref: '#/components/schemas/Doubt'
          description: Unconfirmed is set if it has yet to confirm the revocation of the skill named.
        skills:
          type: array
          items:
            $ref: '#/components/schemas/Holding'
        omitted:
          type: integer
          description: Omitted counts the skills that its report had no room for.
        missing:
          type: array
          items:
            type: string
          description: Missing names the skills that its agent receives and it lacks.
        ungated:
          type: array
          items:
            $ref: '#/components/schemas/UngatedItem'
        ungated_count:
          type: integer
        problem:
          type: string
        counts_loads:
          type: boolean
      description: Machine is one skills folder on one host, synced with one agent's token.
      required: [id, agent, host, folder, last_seen, state, behind, skills, counts_loads]
    MachineState:
      type: string
      description: MachineState is how far a machine's report can be relied on.
      enum: [current, behind, failing, silent, expired, not_reporting, token_revoked, token_paused]
    Manifest:
      type: object
      properties:
        description:
          type: string
        classification_ceiling:
          type: string
        requires_tools:
          type: array
          items:
            type: string
        network_domains:
          type: array
          items:
            type: string
        triggers:
          type: array
          items:
            $ref: '#/components/schemas/Trigger'
        version:
          type: string
        category:
          type: string
        tags:
          type: array
          items:
            type: string
      description: Manifest is what a version's frontmatter declares.
      required: [description, classification_ceiling, requires_tools, network_domains, triggers]
    MessageSetAside:
      type: object
      properties:
        worker:
          type: string
        position:
          type: integer
          minimum: 0
        reason:
          type: string
      description: MessageSetAside says that a worker gave up on the message at Position.
      required: [worker, position, reason]
    NamedVersion:
      type: object
      properties:
        name:
          type: string
        number:
          type: integer
        digest:
          type: string
        standing:
          $ref: '#/components/schemas/Standing'
      description: NamedVersion is a version of some skill, in brief.
      required: [name, number, digest, standing]
    News:
      type: object
      properties:
        ceiling:
          type: string
          description: Ceiling is the version's, and FormerCeiling the baseline's, if they differ.
        former_ceiling:
          type: string
        tools:
          type: array
          items:
            type: string
        domains:
          type: array
          items:
            type: string
        triggers:
          type: array
          items:
            type: string
        tools_seen:
          type: array
          items:
            type: string
        hosts_seen:
          type: array
          items:
            type: string
        level_seen:
          type: string
        recipients_seen:
          type: array
          items:
            type: string
        private_data_seen:
          type: array
          items:
            type: string
        outside_code_seen:
          type: array
          items:
            type: string
        findings:
          type: array
          items:
            type: string
          description: Findings lists the IDs of the new findings, of any severity.
        unasked:
          type: boolean
          description: Unasked says that what an agent acts on without being asked differs, such as allowed-tools or a hook's script.
        partial:
          type: boolean
          description: Partial says that the scan may have seen more than it lists, so that more may be new.
      description: News is what a version declares, or was seen to do, that its baseline did not.
    OpinionConfigured:
      type: object
      properties:
        model:
          type: string
          description: Model is the digest of the model's settings. It is empty if none is asked.
      description: OpinionConfigured says whether a version needs a model's second opinion before it can be approved.
      required: [model]
    OpinionRecorded:
      type: object
      properties:
        digest:
          type: string
        model:
          type: string
          description: Model is that of the OpinionConfigured in force.
        failed:
          type: boolean
          description: Failed says that some of the version has no readable answer. A finding says why, and flags it.
        findings:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
          description: Findings has the worst first. Their messages may hold the model's words, which are as untrusted as the skill's.
        new_warnings:
          type: array
          items:
            type: string
          description: NewWarnings lists the warnings that the version did not have before.
      description: OpinionRecorded holds a model's answer about a version, or its failure to give one. Its findings add to those of the version's scan, and take the place of an earlier failure's. If they differ from those, the event's ID becomes the scan's.
      required: [digest, model, findings]
    Origin:
      type: object
      properties:
        repository:
          type: string
        commit:
          type: string
        path:
          type: string
          description: Path is the skill's folder, or "." for the repository's root.
        pull:
          type: string
          description: Pull is the position of the commit's SourceFetched.
      description: Origin is where a source found a version.
      required: [repository, commit, path, pull]
    Outcome:
      type: object
      properties:
        name:
          type: string
        decision:
          type: string
        verb:
          $ref: '#/components/schemas/Verb'
        digest:
          type: string
        by:
          type: string
        time:
          type: string
          format: date-time
        awaits_second:
          type: boolean
          description: AwaitsSecond says that nothing is in force until a second person agrees, and TooFewApprovers that nobody else is eligible to.
        too_few_approvers:
          type: boolean
      description: Outcome is a decision as the log holds it.
      required: [name, decision, verb, digest, by, time]
    OwnerSignedIn:
      type: object
      properties:
        code:
          type: string
      description: OwnerSignedIn uses a one-time code up.
      required: [code]
    Page:
      type: object
      properties:
        skills:
          type: array
          items:
            $ref: '#/components/schemas/Summary'
        next:
          type: string
      description: Page is part of a list of skills. Next is empty on the last page.
      required: [skills]
    Permission:
      type: object
      properties:
        kind:
          $ref: '#/components/schemas/PermissionKind'
        value:
          type: string
          description: Value is the tool, host, folder, variable name or cron expression. It is empty for the kind "unconfined".
        timezone:
          type: string
          description: Timezone is a cron's own IANA zone, if it has one.
      description: Permission is one entry of a grant.
      required: [kind]
    PermissionKind:
      type: string
      description: PermissionKind is what a Permission allows.
      enum: [tool, host, read, write, secret, cron, unconfined]
    PersonAdmitted:
      type: object
      properties:
        person:
          type: string
          description: Person is the name that other events know them by. It never changes.
        issuer:
          type: string
        subject:
          type: string
        display_name:
          type: string
        groups:
          type: array
          items:
            type: string
          description: Groups holds only those that SignInConfigured lists.
      description: PersonAdmitted records what the provider says of a person, when that changes or they come back. Issuer and Subject identify them.
      required: [person, issuer, subject, groups]
    PersonSuspended:
      type: object
      properties:
        person:
          type: string
        reason:
          type: string
          description: Reason is no_group, refused or unconfirmed.
      description: PersonSuspended ends a person's sessions and terminal tokens. Their agents, and the tokens that they issued, wait for the next PersonAdmitted.
      required: [person, reason]
    Problem:
      type: object
      properties:
        part:
          type: string
          description: Part names it, such as "scheduler" or "sync".
        since:
          type: string
          format: date-time
        stuck:
          type: boolean
          description: Stuck says that it has given no sign of life. Otherwise it is failing.
        error:
          type: string
          description: Error says why it is failing. Only an owner gets it.
      description: Problem is a part of a server that is not doing its work.
      required: [part, since, stuck]
    Publication:
      type: object
      properties:
        published:
          type: boolean
        public:
          type: boolean
          description: Public also lists it in the public index, while its active version is PUBLIC.
      description: Publication says whether a skill is in the catalogue.
      required: [published]
    Queue:
      type: object
      properties:
        pending:
          type: integer
        unscanned:
          type: integer
        deleted_upstream:
          type: integer
          description: Deleted counts the active skills that their sources have lost, and that wait to be revoked or kept.
        by_rule:
          type: integer
          description: ByRule counts those of Pending that a followed source's rule will approve.
        oldest:
          type: string
          description: Oldest is when the one that has waited longest for a person was submitted.
          format: date-time
      description: Queue is the drafts that wait for an owner.
      required: [pending, unscanned]
    Receipt:
      type: object
      properties:
        name:
          type: string
          description: 'Name is the full name: NAME, or SCOPE/NAME.'
        status:
          $ref: '#/components/schemas/Status'
        digest:
          type: string
        standing:
          $ref: '#/components/schemas/Standing'
        active_digest:
          description: ActiveDigest is nil when no version is active.
          oneOf:
            - type: string
            - type: "null"
        flagged:
          type: boolean
        scanned:
          type: boolean
        warnings:
          type: integer
        awaits_opinion:
          type: boolean
          description: AwaitsOpinion says that it cannot be approved until the model has answered or failed.
        votes:
          type: array
          items:
            $ref: '#/components/schemas/Vote'
          description: Votes wait for a second person. They may be on any version.
        too_few_approvers:
          type: boolean
          description: TooFewApprovers says that the waiting draft needs two people, and that fewer are eligible.
        reason:
          type: string
          description: Reason is why an owner rejected or revoked the current version.
        description:
          type: string
        classification_ceiling:
          type: string
        category:
          type: string
        tags:
          type: array
          items:
            type: string
        agent:
          type: string
        shared:
          type: boolean
        published:
          type: boolean
          description: Published says that agents may add it, and Public that the public index lists it while its active version is PUBLIC.
        public:
          type: boolean
        added:
          type: integer
          description: Added tells those who review how many agents have added it.
        project:
          type: boolean
          description: Project says that the skill lies in a project's checkout, and is delivered to no other folder.
        unassigned:
          type: boolean
          description: Unassigned says that Agent is an owner, or an agent whose token is revoked. The skill's triggers then wake nobody.
        unconfined:
          type: boolean
          description: Unconfined describes the active version.
        withheld:
          type: boolean
          description: Withheld tells an owner that the active version is above the ceiling of Agent, which therefore has no version of the skill.
        rejected_update:
          $ref: '#/components/schemas/Rejection'
          description: RejectedUpdate is set if the skill stays active although its newest draft was rejected.
        from_source:
          type: boolean
          description: FromSource says that the skill's scope has a source, and so takes no other draft.
        origin:
          $ref: '#/components/schemas/Origin'
          description: Origin is where a source found the current version. Agents do not get it.
        following:
          $ref: '#/components/schemas/Following'
          description: Following tells a reviewer of a waiting draft that a followed source made.
        deleted_upstream:
          $ref: '#/components/schemas/Deletion'
          description: DeletedUpstream is set if the skill is active and its source has lost it.
        damage:
          type: string
          description: Damage says why the skill is held back from agents.
        updated:
          type: string
          format: date-time
        location:
          type: string
          description: Location is the URL of the draft in the HTTP API.
        changed:
          type: boolean
          description: Changed is false if the server already had this draft.
        left_out:
          type: array
          items:
            type: string
          description: LeftOut lists the local files, such as .env, that were not bundled.
      description: Receipt is the answer to a draft that was taken. Its Summary describes that draft, even if a newer one has followed.
      required: [name, status, digest, standing, active_digest, flagged, scanned, warnings, description, classification_ceiling, agent, shared, unconfined, updated, changed]
    Refusal:
      type: object
      properties:
        code:
          $ref: '#/components/schemas/Code'
        error:
          type: string
        field:
          type: string
          description: Field, if set, is the field of the request that the remedy would set.
      description: Refusal is the server's no. Its message names the cause and the remedy.
      required: [code, error]
    Rejection:
      type: object
      properties:
        digest:
          type: string
        reason:
          type: string
      description: Rejection is a draft that an owner turned down.
      required: [digest, reason]
    Report:
      type: object
      properties:
        machine:
          type: string
          description: Machine is random, and tells apart two machines of one name.
        host:
          type: string
        folder:
          type: string
        project:
          type: string
          description: Project is the scope of a project's folder.
        skills:
          type: array
          items:
            $ref: '#/components/schemas/Held'
        omitted:
          type: integer
          description: Omitted counts the skills past the limit. Those that are no longer delivered are the last to be left out.
        ungated:
          type: array
          items:
            $ref: '#/components/schemas/UngatedItem'
          description: Ungated lists some of the UngatedCount things that an agent there loads without an approval.
        ungated_count:
          type: integer
        problem:
          type: string
          description: Problem is why sync left the folder out of date.
        counts_loads:
          type: boolean
          description: CountsLoads says that a hook counts the loads from this folder.
        loads:
          type: array
          items:
            $ref: '#/components/schemas/Loads'
        upgraded:
          type: boolean
          description: Upgraded says that a client which does not report was the last to sync the folder.
      description: Report is what one skills folder holds, in the words of its own machine. It replaces the sender's last report with the same machine, host and folder.
      required: [host, folder, skills]
    Reported:
      type: object
      properties:
        id:
          type: string
        spread_seconds:
          type: integer
          description: SpreadSeconds asks for a random delay of up to this long before each later report, so that a large fleet does not answer a revocation all at once.
      description: Reported names the row of the fleet that a report made or replaced.
      required: [id, spread_seconds]
    Rescan:
      type: object
      properties:
        name:
          type: string
        asked:
          type: integer
          description: Asked counts the versions that had no second opinion, and were sent to the model.
        scanned:
          type: integer
          description: Scanned counts the versions whose last scan had other rules or failed.
        new_warnings:
          type: integer
      description: Rescan is the answer to a request to scan a skill again.
      required: [name, scanned, new_warnings]
    Resumption:
      type: object
      properties:
        lifted:
          type: boolean
          description: Lifted is false if the gate was not held.
      description: Resumption is the answer to resuming the gate.
      required: [lifted]
    Revocation:
      type: object
      properties:
        id:
          type: string
          description: ID names this token alone. Principal names its holder, and outlasts a replaced token.
        principal:
          type: string
        name:
          type: string
        role:
          $ref: '#/components/schemas/Role'
        ceiling:
          $ref: '#/components/schemas/Level'
        created:
          type: string
          format: date-time
        scopes:
          type: array
          items:
            type: string
          description: Scopes are those in which a reviewer decides. With none, it decides everywhere.
        by:
          type: string
          description: By is the owner who created it, or empty if the server did.
        revoked_issuer:
          type: string
          description: RevokedIssuer names the owner who let its holder in, if that owner has since been revoked.
        counts_as:
          type: string
          description: CountsAs names the owner whom its holder counts as where two must approve, since that owner has seen its secret.
        person:
          type: string
          description: Person is whose own agent this is.
        paused_by:
          type: string
          description: PausedBy names the person who has lost the rights that this token depends on. It works again when they have them back.
        account:
          $ref: '#/components/schemas/Account'
          description: Account is set for a person who signs in at the identity provider.
        issued:
          type: array
          items:
            $ref: '#/components/schemas/Token'
          description: Issued lists the tokens that its holder created, directly or through other owners. They still work, unless they are paused.
      description: Revocation is a token that has been revoked.
      required: [id, principal, name, role, ceiling, created, issued]
    Role:
      type: string
      description: Role is what a token may do.
      enum: [agent, owner, reviewer, auditor, member, subscriber]
    Run:
      type: object
      properties:
        id:
          type: string
          description: ID is that of the TriggerFired event.
        skill:
          type: string
        digest:
          type: string
        agent:
          type: string
        status:
          $ref: '#/components/schemas/RunStatus'
        cron:
          type: string
          description: Cron is the trigger that came due. It is empty if an owner, By, asked.
        by:
          type: string
        scheduled_for:
          type: string
          format: date-time
        missed:
          type: integer
        skipped:
          type: integer
          description: Skipped counts the earlier times that a skipped run stands for as well.
        runner:
          type: string
        started:
          type: string
          format: date-time
        deadline:
          type: string
          format: date-time
        finished:
          type: string
          format: date-time
        detail:
          type: string
          description: Detail says in one line why a run did not succeed, or must stop. It may come from the agent.
        output_size:
          type: integer
        sandboxed:
          type: boolean
          description: Sandboxed says that the runner held the run to its grant. A run that has started without it could reach whatever its agent can.
        reached_hosts:
          type: array
          items:
            type: string
          description: ReachedHosts and BlockedHosts are what the sandbox admitted and refused.
        blocked_hosts:
          type: array
          items:
            type: string
        refused_tools:
          type: array
          items:
            type: string
          description: RefusedTools are those that the agent was not allowed to use.
      description: Run is a trigger and what became of it.
      required: [id, skill, digest, agent, status, scheduled_for, output_size, sandboxed, blocked_hosts]
    RunDismissed:
      type: object
      properties:
        run:
          type: string
        by:
          type: string
      description: RunDismissed says that a person has seen a run that went wrong, so that it is no longer listed as troubled.
      required: [run, by]
    RunFinished:
      type: object
      properties:
        run:
          type: string
        digest:
          type: string
        agent:
          type: string
        outcome:
          $ref: '#/components/schemas/EventsOutcome'
        detail:
          type: string
          description: Detail says in one line why a run did not succeed.
        output:
          $ref: '#/components/schemas/Archive'
          description: Output is stored beside the log, where subscribers cannot read it.
        reached_hosts:
          type: array
          items:
            type: string
        blocked_hosts:
          type: array
          items:
            type: string
          description: BlockedHosts holds names and addresses.
        refused_tools:
          type: array
          items:
            type: string
          description: RefusedTools are those that the agent was not allowed to use.
        blocked_ports:
          type: array
          items:
            type: string
          description: BlockedPorts holds each blocked loopback address again, with a port that was refused.
        sandboxed:
          type: boolean
          description: Sandboxed is that of the RunStarted.
        failures_before:
          type: integer
          description: FailuresBefore counts the skill's runs in a row that went wrong before this one.
        repeat:
          type: boolean
          description: Repeat says that the run went wrong in the same way as the one before it.
      description: RunFinished closes a run. One that was Unclaimed may still start, if a runner comes before the skill's next trigger.
      required: [run, digest, agent, outcome]
    RunStarted:
      type: object
      properties:
        run:
          type: string
          description: Run is the ID of the TriggerFired.
        digest:
          type: string
        agent:
          type: string
        runner:
          type: string
        deadline:
          type: string
          format: date-time
        sandboxed:
          type: boolean
          description: Sandboxed says that the runner holds the run to its grant.
      description: RunStarted says that a runner claimed a trigger.
      required: [run, digest, agent, runner, deadline]
    RunStatus:
      type: string
      description: RunStatus is where a run stands.
      enum: [waiting, skipped, running, stopping, succeeded, failed, timed_out, interrupted, stopped, unclaimed]
    Runs:
      type: object
      properties:
        runs:
          type: array
          items:
            $ref: '#/components/schemas/Run'
      description: Runs is a list of runs.
      required: [runs]
    ScannerConfigured:
      type: object
      properties:
        rules:
          type: string
          description: Rules is the digest of the scanner's engine and rule set.
      description: ScannerConfigured says which rules are in force. A version that other rules scanned cannot be approved until it has been scanned again.
      required: [rules]
    ScheduleConfigured:
      type: object
      properties:
        timezone:
          type: string
        quiet_hours:
          type: string
        min_interval_seconds:
          type: integer
        catch_up_seconds:
          type: integer
      description: ScheduleConfigured sets the rules that every scheduler and author follows.
      required: [timezone, quiet_hours, min_interval_seconds, catch_up_seconds]
    Selected:
      type: object
      properties:
        name:
          type: string
          description: Name is the full name.
        digest:
          type: string
        scan:
          type: string
          description: Scan is empty if none had finished.
        changed:
          type: integer
          description: Changed is the position at which it was last submitted, scanned or decided on.
          minimum: 0
      description: Selected is a skill's current version.
      required: [name, digest, scan, changed]
    Selection:
      type: object
      properties:
        position:
          type: integer
          description: Position is where the log stood.
          minimum: 0
        skills:
          type: array
          items:
            $ref: '#/components/schemas/Selected'
      description: Selection is every skill that a query selects, among those that the caller reviews.
      required: [position, skills]
    SessionEnded:
      type: object
      properties:
        session:
          type: string
      description: SessionEnded signs a browser out.
      required: [session]
    SessionStarted:
      type: object
      properties:
        token:
          type: string
        expires:
          type: string
          format: date-time
      description: SessionStarted signs a browser in. The event's ID is the session's.
      required: [token, expires]
    Sharing:
      type: object
      properties:
        shared:
          type: boolean
      description: Sharing says whether every agent receives a skill.
      required: [shared]
    SignIn:
      type: object
      properties:
        terminal_url:
          type: string
          description: TerminalURL is absent if the server has no identity provider.
      description: SignIn says how a terminal signs in through a browser. The terminal makes a random verifier, and has the person open TerminalURL with challenge, the verifier's SHA-256 in hex. The page then shows a code, or with port sends it to http://127.0.0.1:PORT/?code=. The token is skb_CODE.VERIFIER.
    SignInConfigured:
      type: object
      properties:
        issuer:
          type: string
        groups:
          type: array
          items:
            $ref: '#/components/schemas/Group'
      description: SignInConfigured says which OpenID Connect provider's people are let in, and with what rights. With no issuer, nobody is.
      required: [issuer]
    SkillAdded:
      type: object
      properties:
        agent:
          type: string
        by:
          type: string
          description: By is the agent itself, or the person who chose for it.
      description: SkillAdded gives a published skill to one more agent.
      required: [agent, by]
    SkillApproved:
      type: object
      properties:
        decision:
          type: string
        digest:
          type: string
        by:
          type: string
        scan:
          type: string
          description: Scan is the ID of the SkillScanned, or of the OpinionRecorded after it, that the owner saw.
        accepted_warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
        unconfined:
          type: boolean
          description: Unconfined means that the version is not held to its tools and hosts.
        rollback:
          type: boolean
        rule:
          $ref: '#/components/schemas/FollowRule'
          description: Rule is set if no person decided. By is then follow:SCOPE, which is no token's name, and Accepted has only warnings that were accepted before.
        with:
          type: string
          description: With is the person whose vote the decision completes, if it needed two.
        note:
          type: string
      description: SkillApproved makes a version the active one. Its grant is what the manifest declares, unless a GrantPrepared of the same decision came before.
      required: [decision, digest, by, scan, accepted_warnings, unconfined, rollback]
    SkillAssigned:
      type: object
      properties:
        agent:
          type: string
        by:
          type: string
      description: SkillAssigned hands a skill, and its triggers, to another agent.
      required: [agent, by]
    SkillCreated:
      type: object
      properties:
        digest:
          type: string
        author:
          type: string
          description: Author is the token that submitted the draft, or source:SCOPE.
        agent:
          type: string
          description: Agent is whom the skill belongs to.
        manifest:
          $ref: '#/components/schemas/Manifest'
        archive:
          $ref: '#/components/schemas/Archive'
        files:
          type: integer
        base:
          type: string
          description: Base is the digest of the version that the draft began from, if any.
        project:
          type: boolean
          description: Project, in a skill's first event, says that its files lie in a project's checkout. They are checked there, and delivered to no other folder.
        origin:
          $ref: '#/components/schemas/Origin'
          description: Origin is set if a source made the draft. A SourceAdded has then come before, at which a reader that would misread this event stops.
      description: SkillCreated says that a draft was stored and is the skill's newest version.
      required: [digest, author, agent, manifest, archive, files]
    SkillDeletedUpstream:
      type: object
      properties:
        digest:
          type: string
          description: Digest is the active version's.
        commit:
          type: string
        pull:
          type: string
      description: SkillDeletedUpstream says that a source no longer has an active skill, which stays active until an owner revokes it. It also withdraws a waiting draft.
      required: [digest, commit, pull]
    SkillErased:
      type: object
      properties:
        digest:
          type: string
        by:
          type: string
        reason:
          type: string
      description: 'SkillErased says that an owner has had a version destroyed: its files, its runs'' output, and the events that hold its text. A reader should drop its own copies.'
      required: [digest, by, reason]
    SkillKept:
      type: object
      properties:
        by:
          type: string
      description: SkillKept says that an owner wants a skill although its source deleted it.
      required: [by]
    SkillPublished:
      type: object
      properties:
        public:
          type: boolean
          description: Public also lists it in the public index, while its active version is PUBLIC.
        by:
          type: string
      description: SkillPublished offers a skill in the catalogue, or changes whether it is public.
      required: [public, by]
    SkillRejected:
      type: object
      properties:
        decision:
          type: string
        digest:
          type: string
        by:
          type: string
        reason:
          type: string
      description: SkillRejected turns a pending version down.
      required: [decision, digest, by, reason]
    SkillRemoved:
      type: object
      properties:
        agent:
          type: string
        by:
          type: string
      description: SkillRemoved undoes a SkillAdded.
      required: [agent, by]
    SkillRevoked:
      type: object
      properties:
        decision:
          type: string
        digest:
          type: string
        by:
          type: string
        reason:
          type: string
      description: SkillRevoked withdraws the active version.
      required: [decision, digest, by, reason]
    SkillScanned:
      type: object
      properties:
        digest:
          type: string
        rules:
          type: string
          description: Rules is the digest of the rule set. It is empty if the scan failed.
        flagged:
          type: boolean
        findings:
          type: array
          items:
            $ref: '#/components/schemas/Finding'
          description: Findings are the worst MaxFindings of FindingCount, worst first.
        finding_count:
          type: integer
        usage:
          $ref: '#/components/schemas/Usage'
        unasked:
          type: string
          description: Unasked is a digest of what an agent may act on without being asked, such as allowed-tools, hooks and their scripts. It is empty if there is none.
        rescan:
          type: boolean
          description: Rescan says that the version had been scanned before, and NewWarnings lists the warnings that the earlier scan lacked.
        new_warnings:
          type: array
          items:
            type: string
      description: SkillScanned records a finished scan. The event's ID is the scan's.
      required: [digest, rules, flagged, findings, finding_count, usage]
    SkillShared:
      type: object
      properties:
        by:
          type: string
      description: SkillShared gives a skill to every agent whose ceiling allows it.
      required: [by]
    SkillTrigger:
      type: object
      properties:
        cron:
          type: string
        timezone:
          type: string
          description: Timezone is the IANA zone of Cron. Empty means the server's.
      description: Trigger is a schedule on which a skill's agent is woken to run it.
      required: [cron]
    SkillUnpublished:
      type: object
      properties:
        by:
          type: string
      description: SkillUnpublished takes a skill out of the catalogue, and undoes every SkillAdded.
      required: [by]
    SkillUnshared:
      type: object
      properties:
        by:
          type: string
      description: SkillUnshared leaves a skill to its own agent again.
      required: [by]
    SkillUse:
      type: object
      properties:
        name:
          type: string
        verdict:
          $ref: '#/components/schemas/UseVerdict'
        machines:
          type: integer
          description: Machines hold it or may, and Counting of them count loads.
        counting:
          type: integer
        loads:
          type: integer
        last_load:
          type: string
          format: date-time
        last_run:
          type: string
          format: date-time
      description: SkillUse is how much an active skill is used.
      required: [name, verdict, machines, counting, loads]
    Source:
      type: object
      properties:
        scope:
          type: string
        url:
          type: string
        ref:
          type: string
          description: Ref is a branch or a tag, or empty for the default branch.
        path:
          type: string
          description: Path is the folder to search, or empty for the whole repository.
        agent:
          type: string
          description: Agent is whom its new skills belong to. The default is the built-in agent on a server that only its own machine can reach, and otherwise the owner who asks.
        follow_seconds:
          type: integer
          description: FollowSeconds is how long an update that asks for nothing new waits to be approved by rule. To set it is to trust everyone who can push to the source.
        ceiling:
          type: string
        by:
          type: string
          description: By is the owner who last set it up, and Added when.
        added:
          type: string
          format: date-time
        with:
          type: string
          description: With is the second owner who agreed to follow it, if two did.
        follow_stopped:
          $ref: '#/components/schemas/FollowReason'
          description: FollowStopped says why the rule approves nothing, although the source is followed.
        follow_vote:
          $ref: '#/components/schemas/FollowVote'
          description: FollowVote waits for a second owner to ask for the same.
        commit:
          type: string
          description: Commit is the last that was pulled whole, and Pulled when. The fields from here to ProblemCount describe it.
        pulled:
          type: string
          format: date-time
        skills:
          type: integer
        problems:
          type: array
          items:
            $ref: '#/components/schemas/SourceProblem'
        problem_count:
          type: integer
        pulling:
          type: string
          description: Pulling is the commit whose drafts are being made, if any.
        error:
          type: string
          description: Error says why it cannot be pulled, and FailingSince since when.
        failing_since:
          type: string
          format: date-time
        pending:
          type: integer
          description: Pending counts its waiting drafts, and Unscanned those still without a scan or a second opinion. Approving counts those that its rule is about to approve.
        unscanned:
          type: integer
        approving:
          type: integer
        deleted:
          type: array
          items:
            type: string
          description: Deleted names its active skills that the repository has lost, and that an owner has yet to revoke or keep.
      description: Source is a git repository whose skills become drafts in its scope.
      required: [scope, url, ceiling, by, added, skills, pending, unscanned]
    SourceAdded:
      type: object
      properties:
        scope:
          type: string
        url:
          type: string
        ref:
          type: string
          description: Ref is a branch or a tag, or empty for the default branch.
        path:
          type: string
          description: Path is the folder to search, or empty for the whole repository.
        agent:
          type: string
          description: Agent is whom its new skills belong to.
        ceiling:
          type: string
          description: Ceiling is the highest level that its drafts may have.
        follow_seconds:
          type: integer
          description: FollowSeconds is how long an update that asks for nothing new waits to be approved by rule. Without it, every update waits for a person.
        by:
          type: string
        with:
          type: string
          description: With is the owner whose FollowProposed this completes, if following needed two.
      description: SourceAdded makes a repository's skills drafts in a scope. For a scope that already has this repository, it replaces the other settings.
      required: [scope, url, agent, ceiling, by]
    SourceFailed:
      type: object
      properties:
        scope:
          type: string
        error:
          type: string
      description: SourceFailed says that a source cannot be pulled. That holds until the next SourceFetched or SourcePulled.
      required: [scope, error]
    SourceFetched:
      type: object
      properties:
        scope:
          type: string
        commit:
          type: string
      description: SourceFetched begins the pull of a commit. Its position names the pull. An event of an earlier pull that comes after it changes nothing.
      required: [scope, commit]
    SourceProblem:
      type: object
      properties:
        path:
          type: string
        message:
          type: string
        refused:
          type: boolean
          description: Refused says that the files are valid, and the server's limits stood in the way.
      description: SourceProblem says why a skill's folder did not become a draft.
      required: [path, message]
    SourcePulled:
      type: object
      properties:
        scope:
          type: string
        commit:
          type: string
        skills:
          type: integer
          description: Skills counts the commit's skills, including those with a problem.
        problems:
          type: array
          items:
            $ref: '#/components/schemas/SourceProblem'
          description: Problems are the first MaxSourceProblems of ProblemCount.
        problem_count:
          type: integer
      description: SourcePulled says that every skill in a commit has been dealt with, and that the source works.
      required: [scope, commit, skills]
    SourceRemoved:
      type: object
      properties:
        scope:
          type: string
        by:
          type: string
      description: SourceRemoved ends a source, and withdraws its waiting drafts. Its active skills stay.
      required: [scope, by]
    SourceRequest:
      type: object
      properties:
        scope:
          type: string
        url:
          type: string
        ref:
          type: string
          description: Ref is a branch or a tag, or empty for the default branch.
        path:
          type: string
          description: Path is the folder to search, or empty for the whole repository.
        agent:
          type: string
          description: Agent is whom its new skills belong to. The default is the built-in agent on a server that only its own machine can reach, and otherwise the owner who asks.
        follow_seconds:
          type: integer
          description: FollowSeconds is how long an update that asks for nothing new waits to be approved by rule. To set it is to trust everyone who can push to the source.
      description: SourceRequest adds a source, or changes the settings of one that has the same repository.
      required: [scope, url]
    SourceStalled:
      type: object
      properties:
        scope:
          type: string
        error:
          type: string
          description: Error says why it cannot be pulled, if it cannot.
        drafts:
          type: array
          items:
            $ref: '#/components/schemas/StalledDraft'
          description: Drafts were left to the rule, which will no longer approve them.
      description: SourceStalled says that a source has come to need a person. It changes no skill, and is there so that each destination hears of that once.
      required: [scope]
    Span:
      type: object
      properties:
        first:
          type: integer
          minimum: 0
        last:
          type: integer
          minimum: 0
      description: Span is the positions in the log from First to Last, both included.
      required: [first, last]
    Spread:
      type: object
      properties:
        name:
          type: string
        versions:
          type: array
          items:
            $ref: '#/components/schemas/VersionCount'
          description: Versions counts the machines with each version, the newest first.
        revoked:
          type: string
          description: Revoked is the time of the last revocation, unless that version is active again.
          format: date-time
        confirmed:
          type: integer
          description: Confirmed counts the machines that could have had it, and have since reported that they do not.
        unheard:
          type: array
          items:
            type: string
          description: Unheard names some of the UnheardCount agents that a revoked skill was meant for, and that have no machine in the fleet.
        unheard_count:
          type: integer
        restored:
          type: string
          description: Restored is when a restore lost the reports, if that was within a report's lifetime. A machine that has not reported since is in no list.
          format: date-time
      description: Spread says where one skill is.
      required: [name, versions, confirmed]
    StalledDraft:
      type: object
      properties:
        skill:
          type: string
        digest:
          type: string
      description: StalledDraft is a followed source's draft that now waits for a person.
      required: [skill, digest]
    Standing:
      type: string
      description: Standing is what has become of a version.
      enum: [pending, active, replaced, superseded, withdrawn, rejected, revoked, erased]
    Status:
      type: string
      description: Status is where a skill's current version stands. The current version is the draft that waits, or else the active version, or else the one last decided on.
      enum: [PENDING_APPROVAL, APPROVED, REJECTED]
    Stub:
      type: object
      properties:
        position:
          type: integer
          minimum: 0
        known_losses:
          type: integer
          description: KnownLosses is the message's header of that name.
        event:
          type: string
          description: Event is the JSON of the event without its text.
      description: Stub is what is left of an erased event.
      required: [position, event]
    Summary:
      type: object
      properties:
        name:
          type: string
          description: 'Name is the full name: NAME, or SCOPE/NAME.'
        status:
          $ref: '#/components/schemas/Status'
        digest:
          type: string
        standing:
          $ref: '#/components/schemas/Standing'
        active_digest:
          description: ActiveDigest is nil when no version is active.
          oneOf:
            - type: string
            - type: "null"
        flagged:
          type: boolean
        scanned:
          type: boolean
        warnings:
          type: integer
        awaits_opinion:
          type: boolean
          description: AwaitsOpinion says that it cannot be approved until the model has answered or failed.
        votes:
          type: array
          items:
            $ref: '#/components/schemas/Vote'
          description: Votes wait for a second person. They may be on any version.
        too_few_approvers:
          type: boolean
          description: TooFewApprovers says that the waiting draft needs two people, and that fewer are eligible.
        reason:
          type: string
          description: Reason is why an owner rejected or revoked the current version.
        description:
          type: string
        classification_ceiling:
          type: string
        category:
          type: string
        tags:
          type: array
          items:
            type: string
        agent:
          type: string
        shared:
          type: boolean
        published:
          type: boolean
          description: Published says that agents may add it, and Public that the public index lists it while its active version is PUBLIC.
        public:
          type: boolean
        added:
          type: integer
          description: Added tells those who review how many agents have added it.
        project:
          type: boolean
          description: Project says that the skill lies in a project's checkout, and is delivered to no other folder.
        unassigned:
          type: boolean
          description: Unassigned says that Agent is an owner, or an agent whose token is revoked. The skill's triggers then wake nobody.
        unconfined:
          type: boolean
          description: Unconfined describes the active version.
        withheld:
          type: boolean
          description: Withheld tells an owner that the active version is above the ceiling of Agent, which therefore has no version of the skill.
        rejected_update:
          $ref: '#/components/schemas/Rejection'
          description: RejectedUpdate is set if the skill stays active although its newest draft was rejected.
        from_source:
          type: boolean
          description: FromSource says that the skill's scope has a source, and so takes no other draft.
        origin:
          $ref: '#/components/schemas/Origin'
          description: Origin is where a source found the current version. Agents do not get it.
        following:
          $ref: '#/components/schemas/Following'
          description: Following tells a reviewer of a waiting draft that a followed source made.
        deleted_upstream:
          $ref: '#/components/schemas/Deletion'
          description: DeletedUpstream is set if the skill is active and its source has lost it.
        damage:
          type: string
          description: Damage says why the skill is held back from agents.
        updated:
          type: string
          format: date-time
      description: 'Summary is a skill in brief. Status, Digest, Standing and the scan''s figures describe the current version: the draft that waits, or else the active version, or else the one last decided on.'
      required: [name, status, digest, standing, active_digest, flagged, scanned, warnings, description, classification_ceiling, agent, shared, unconfined, updated]
    TeamTokenCreated:
      type: object
      properties:
        token:
          type: string
        role:
          type: string
        ceiling:
          type: string
        by:
          type: string
          description: By is empty for the tokens that the server issues itself.
        scopes:
          type: array
          items:
            type: string
          description: Scopes are those in which a reviewer decides. With none, it decides everywhere.
      description: TeamTokenCreated is TokenCreated for a reviewer, an auditor or a member. It is a kind of its own, so that a release that lacks those roles stops at it.
      required: [token, role, ceiling]
    TerminalSignedIn:
      type: object
      properties:
        token:
          type: string
        expires:
          type: string
          format: date-time
      description: TerminalSignedIn issues a short-lived token to a person's terminal. Like a session, it ends with the person's rights. The event's ID is the token's.
      required: [token, expires]
    Token:
      type: object
      properties:
        id:
          type: string
          description: ID names this token alone. Principal names its holder, and outlasts a replaced token.
        principal:
          type: string
        name:
          type: string
        role:
          $ref: '#/components/schemas/Role'
        ceiling:
          $ref: '#/components/schemas/Level'
        created:
          type: string
          format: date-time
        scopes:
          type: array
          items:
            type: string
          description: Scopes are those in which a reviewer decides. With none, it decides everywhere.
        by:
          type: string
          description: By is the owner who created it, or empty if the server did.
        revoked_issuer:
          type: string
          description: RevokedIssuer names the owner who let its holder in, if that owner has since been revoked.
        counts_as:
          type: string
          description: CountsAs names the owner whom its holder counts as where two must approve, since that owner has seen its secret.
        person:
          type: string
          description: Person is whose own agent this is.
        paused_by:
          type: string
          description: PausedBy names the person who has lost the rights that this token depends on. It works again when they have them back.
        account:
          $ref: '#/components/schemas/Account'
          description: Account is set for a person who signs in at the identity provider.
      description: Token describes a credential. It never holds the secret.
      required: [id, principal, name, role, ceiling, created]
    TokenCreated:
      type: object
      properties:
        token:
          type: string
        role:
          type: string
        ceiling:
          type: string
        by:
          type: string
          description: By is empty for the tokens that the server issues itself.
      description: TokenCreated issues a token, in place of any other with that name. The event's ID is the token's. The hash of its secret is stored beside the event, never in it.
      required: [token, role, ceiling]
    TokenReplaced:
      type: object
      properties:
        token:
          type: string
        session:
          type: string
          description: Session is the one session of the old token that goes on.
      description: TokenReplaced gives a person a new token with the rights of the old one, which ends. The event's ID is the token's.
      required: [token]
    TokenRequest:
      type: object
      properties:
        name:
          type: string
        role:
          $ref: '#/components/schemas/Role'
        ceiling:
          $ref: '#/components/schemas/Level'
          description: Ceiling defaults to the highest that its creator may give. A subscriber can have no lower one.
        scopes:
          type: array
          items:
            type: string
          description: Scopes limits a reviewer to the skills in them. They need not exist yet.
        own:
          type: boolean
          description: Own makes an owner's agent its own, as a member's always is.
      description: TokenRequest asks for a new token.
      required: [name, role]
    TokenRevoked:
      type: object
      properties:
        token:
          type: string
        by:
          type: string
      description: TokenRevoked ends a token and its sessions.
      required: [token, by]
    Trigger:
      type: object
      properties:
        cron:
          type: string
        timezone:
          type: string
          description: Timezone is the IANA zone that it asks for in place of the server's. Only a grant puts that in force.
      description: Trigger is one schedule on which a skill runs.
      required: [cron]
    TriggerFired:
      type: object
      properties:
        digest:
          type: string
        agent:
          type: string
          description: Agent is whom to wake.
        cron:
          type: string
          description: Cron is the trigger that came due. It is empty if an owner, By, asked for the run.
        by:
          type: string
        scheduled_for:
          type: string
          format: date-time
        missed:
          type: integer
          description: Missed counts the earlier due times that passed without firing.
        skipped:
          type: integer
          description: Skipped counts the due times in a row before this one that never ran because a later trigger took their place.
        request:
          type: string
          description: Request names an owner's request, so that a repeat of it does not fire.
      description: TriggerFired says that a skill is due. The event's ID is the run's.
      required: [digest, agent, cron, scheduled_for, missed]
    UngatedItem:
      type: object
      properties:
        kind:
          type: string
          description: Kind is skill, command, subagent or plugin.
        name:
          type: string
        program:
          type: string
          description: Program is what loads it, such as claude, if that is known.
      description: UngatedItem is something that an agent loads without an approval.
      required: [kind, name]
    UpdatesApproved:
      type: object
      properties:
        updates:
          type: array
          items:
            $ref: '#/components/schemas/ApprovedUpdate'
      description: 'UpdatesApproved is the digest of the approvals by rule since the last one. It changes no skill: each has had its SkillApproved.'
      required: [updates]
    Usage:
      type: object
      properties:
        tools:
          type: array
          items:
            $ref: '#/components/schemas/Use'
        hosts:
          type: array
          items:
            $ref: '#/components/schemas/Use'
        level:
          type: string
        recipients:
          type: array
          items:
            $ref: '#/components/schemas/Use'
          description: Recipients are the hosts and e-mail addresses that it sends data to.
        private_data:
          type: array
          items:
            $ref: '#/components/schemas/Use'
          description: PrivateData are the kinds of private data that it touches.
        outside_code:
          type: array
          items:
            $ref: '#/components/schemas/Use'
          description: OutsideCode is the code that it runs but did not bring.
      description: Usage is what the scanner saw a version use, whatever it declares.
    Use:
      type: object
      properties:
        name:
          type: string
        file:
          type: string
        line:
          type: integer
      description: Use is one entry in a Usage, and where it was first seen.
      required: [name, file, line]
    UseVerdict:
      type: string
      description: UseVerdict says whether anyone has used a skill in the last 30 days.
      enum: [unused, unknown, used]
    Verb:
      type: string
      description: Verb is what an owner decides.
      enum: [approve, reject, revoke, grant]
    Verdict:
      type: object
      properties:
        allowed:
          type: boolean
        reason:
          type: string
      description: Verdict says whether a use is allowed, and if not, why.
      required: [allowed]
    Verification:
      type: object
      properties:
        position:
          type: integer
          description: Position is the last in the log that was checked.
          minimum: 0
        archives:
          type: integer
        faults:
          type: array
          items:
            $ref: '#/components/schemas/Fault'
      description: Verification is the result of reading the whole store.
      required: [position, archives, faults]
    Version:
      type: object
      properties:
        number:
          type: integer
        digest:
          type: string
        standing:
          $ref: '#/components/schemas/Standing'
        author:
          type: string
        created:
          type: string
          format: date-time
        manifest:
          $ref: '#/components/schemas/Manifest'
        files:
          type: integer
        base:
          type: string
          description: Base is the digest of the version that it began from, if that is known.
        origin:
          $ref: '#/components/schemas/Origin'
          description: Origin is where a source found it, at the time Created. Agents do not get it.
        scan:
          type: string
          description: Scan is the ID of the latest scan, or empty until one has finished. A second opinion's findings give it a new one.
        awaits_opinion:
          type: boolean
          description: AwaitsOpinion says that it cannot be approved until the model has answered or failed.
        warnings:
          type: array
          items:
            $ref: '#/components/schemas/Warning'
          description: Warnings must all be accepted to approve the version, and Accepted lists the IDs of those that its latest approval did accept.
        accepted:
          type: array
          items:
            type: string
        unconfined:
          type: boolean
        grant:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
          description: Grant is what it had when it was last active.
        reason:
          type: string
          description: Reason is why it was rejected or revoked. It stays if the same files are submitted again, until they are approved.
        needs_rollback:
          type: boolean
          description: Rollback says that approving it goes back on a decision or a newer draft.
      description: Version is one content of a skill's folder.
      required: [number, digest, standing, author, created, manifest, files, scan, unconfined]
    VersionCount:
      type: object
      properties:
        digest:
          type: string
        version:
          type: integer
        machines:
          type: integer
      description: VersionCount is how many machines hold one version.
      required: [digest, machines]
    Vote:
      type: object
      properties:
        by:
          type: string
        time:
          type: string
          format: date-time
        verb:
          $ref: '#/components/schemas/Verb'
          description: Verb is Approve or ChangeGrant.
        digest:
          type: string
        grant:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
        rollback:
          type: boolean
        note:
          type: string
      description: Vote is one person's approval, which waits for another's of the same version, scan and grant.
      required: [by, time, verb, digest, grant]
    VoteCast:
      type: object
      properties:
        decision:
          type: string
        digest:
          type: string
        by:
          type: string
        verb:
          type: string
          description: Verb is "approve", or "grant" for a change to the active version's grant.
        scan:
          type: string
          description: Scan is the scan that the voter saw. They accepted all of its warnings.
        grant:
          type: array
          items:
            $ref: '#/components/schemas/Permission'
          description: Grant is the whole grant.
        rollback:
          type: boolean
        note:
          type: string
      description: VoteCast is the first of the two approvals that a version or a wider grant needs. It puts nothing in force, and replaces its voter's earlier vote on the version.
      required: [decision, digest, by, verb, scan, grant]
    VotesRejected:
      type: object
      properties:
        decision:
          type: string
        digest:
          type: string
        by:
          type: string
        reason:
          type: string
      description: VotesRejected ends the votes for a rollback or a wider grant. The version stays as it is.
      required: [decision, digest, by, reason]
    Warning:
      type: object
      properties:
        id:
          type: string
        rule:
          type: string
        file:
          type: string
        line:
          type: integer
      description: Warning names a finding that flags its version.
      required: [id, rule, file, line]
    Workers:
      type: object
      properties:
        role:
          type: string
        live:
          type: integer
      description: Workers counts the processes that run a role.
      required: [role, live]
