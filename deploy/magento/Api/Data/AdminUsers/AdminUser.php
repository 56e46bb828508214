<?php

declare(strict_types=1);

namespace Storehand\Companion\Api\Data\AdminUsers;

/**
 * Only these columns ever leave the table.
 */
class AdminUser
{
    public function __construct(
        private readonly int $userId,
        private readonly string $username,
        private readonly ?string $firstname,
        private readonly ?string $lastname,
        private readonly ?string $email,
        private readonly bool $isActive,
        private readonly ?string $role,
        private readonly ?string $logdate,
    ) {
    }

    /** @return int */
    public function getUserId(): int
    {
        return $this->userId;
    }

    /** @return string */
    public function getUsername(): string
    {
        return $this->username;
    }

    /** @return string|null */
    public function getFirstname(): ?string
    {
        return $this->firstname;
    }

    /** @return string|null */
    public function getLastname(): ?string
    {
        return $this->lastname;
    }

    /** @return string|null */
    public function getEmail(): ?string
    {
        return $this->email;
    }

    /** @return bool */
    public function getIsActive(): bool
    {
        return $this->isActive;
    }

    /** @return string|null */
    public function getRole(): ?string
    {
        return $this->role;
    }

    /** @return string|null */
    public function getLogdate(): ?string
    {
        return $this->logdate;
    }
}
