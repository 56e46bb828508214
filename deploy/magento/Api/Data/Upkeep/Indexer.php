<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\Upkeep;

/**
 * The last three are known only of an indexer that is updated by schedule.
 */
class Indexer
{
    public function __construct(
        private readonly string $id,
        private readonly string $title,
        private readonly string $status,
        private readonly ?string $updatedAt,
        private readonly array $dependsOn,
        private readonly bool $scheduled,
        private readonly ?int $backlog = null,
        private readonly ?string $backlogStatus = null,
        private readonly ?string $backlogUpdatedAt = null,
    ) {
    }

    /** @return string */
    public function getId(): string
    {
        return $this->id;
    }

    /** @return string */
    public function getTitle(): string
    {
        return $this->title;
    }

    /** @return string */
    public function getStatus(): string
    {
        return $this->status;
    }

    /** @return string|null */
    public function getUpdatedAt(): ?string
    {
        return $this->updatedAt;
    }

    /** @return string[] */
    public function getDependsOn(): array
    {
        return $this->dependsOn;
    }

    /** @return bool */
    public function getScheduled(): bool
    {
        return $this->scheduled;
    }

    /** @return int|null */
    public function getBacklog(): ?int
    {
        return $this->backlog;
    }

    /** @return string|null */
    public function getBacklogStatus(): ?string
    {
        return $this->backlogStatus;
    }

    /** @return string|null */
    public function getBacklogUpdatedAt(): ?string
    {
        return $this->backlogUpdatedAt;
    }
}
