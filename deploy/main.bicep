// Sheetmate on Azure Container Apps. The commands are in docs/deploy.md.

@description('Names the container app, and starts the names of the other resources.')
@minLength(3)
@maxLength(20)
param name string = 'sheetmate'

param location string = resourceGroup().location

@description('A container registry in this resource group.')
param registryName string

@description('The image in that registry, such as sheetmate:1.')
param image string

@description('The client id of the app registration, which is to trust the managed identity made here.')
param appId string

@description('The name of the model; on Azure OpenAI, of the deployment.')
param model string

@description('An existing Azure OpenAI resource in this subscription, to be used without a key.')
param openAiName string = ''

param openAiGroup string = resourceGroup().name

@description('Or the OpenAI-compatible address of another provider. Empty means OpenAI.')
param modelUrl string = ''

@secure()
param modelKey string = ''

@description('Give the same one at every deployment.')
@secure()
@minLength(16)
param databasePassword string

@description('They share the database and the file share.')
@minValue(1)
param replicas int = 1

var uniqueName = '${name}-${uniqueString(resourceGroup().id, name)}'
var port = 3978
var publicUrl = 'https://${name}.${platform.outputs.domain}'

resource identity 'Microsoft.ManagedIdentity/userAssignedIdentities@2023-01-31' = {
  name: name
  location: location
}

resource registry 'Microsoft.ContainerRegistry/registries@2023-07-01' existing = {
  name: registryName
}

var acrPull = '7f951dda-4ed3-4680-a7ca-43fe172d538d'

resource pull 'Microsoft.Authorization/roleAssignments@2022-04-01' = {
  name: guid(registry.id, identity.id, acrPull)
  scope: registry
  properties: {
    roleDefinitionId: subscriptionResourceId('Microsoft.Authorization/roleDefinitions', acrPull)
    principalId: identity.properties.principalId
    principalType: 'ServicePrincipal'
  }
}

module openAi 'openai.bicep' = if (!empty(openAiName)) {
  name: '${name}-openai'
  scope: resourceGroup(openAiGroup)
  params: { name: openAiName, principalId: identity.properties.principalId }
}

module platform 'platform.bicep' = {
  name: '${name}-platform'
  params: { name: uniqueName, location: location, databasePassword: databasePassword }
}

var settings = {
  MicrosoftAppId: appId
  MicrosoftAppTenantId: tenant().tenantId
  SHEETMATE_MANAGED_IDENTITY: identity.properties.clientId
  SHEETMATE_PUBLIC_URL: publicUrl
  SHEETMATE_DATABASE_URL: platform.outputs.databaseUrl
  SHEETMATE_MODEL: model
  OPENAI_BASE_URL: empty(openAiName) ? modelUrl : openAi!.outputs.url
  // Two sandboxes at their largest, and the bot, fit in 4 GiB.
  SHEETMATE_RUNS_AT_ONCE: '2'
  SHEETMATE_RUN_MEMORY_MB: '1024'
  SHEETMATE_MAX_FILE_MB: '200'
}

resource app 'Microsoft.App/containerApps@2024-03-01' = {
  name: name
  location: location
  dependsOn: [pull]
  identity: {
    type: 'UserAssigned'
    userAssignedIdentities: { '${identity.id}': {} }
  }
  properties: {
    environmentId: platform.outputs.environmentId
    workloadProfileName: 'Consumption'
    configuration: {
      activeRevisionsMode: 'Single'
      ingress: { external: true, targetPort: port, allowInsecure: false }
      registries: [{ server: registry.properties.loginServer, identity: identity.id }]
      // Container Apps refuses a secret that is empty.
      secrets: concat(
        [{ name: 'database-password', value: databasePassword }],
        empty(modelKey) ? [] : [{ name: 'model-key', value: modelKey }]
      )
    }
    template: {
      scale: { minReplicas: replicas, maxReplicas: replicas }
      // The bot takes up to 20 s to finish its answers.
      terminationGracePeriodSeconds: 30
      containers: [
        {
          name: 'sheetmate'
          image: '${registry.properties.loginServer}/${image}'
          resources: { cpu: 2, memory: '4Gi' }
          env: concat(
            map(filter(items(settings), item => !empty(item.value)), item => { name: item.key, value: item.value }),
            [{ name: 'PGPASSWORD', secretRef: 'database-password' }],
            empty(modelKey) ? [] : [{ name: 'OPENAI_API_KEY', secretRef: 'model-key' }]
          )
          volumeMounts: [{ volumeName: 'data', mountPath: '/data/sheetmate' }]
          probes: [
            { type: 'Startup', httpGet: { path: '/healthz', port: port }, periodSeconds: 15, failureThreshold: 10 }
            { type: 'Liveness', httpGet: { path: '/healthz', port: port }, periodSeconds: 30, timeoutSeconds: 10 }
            { type: 'Readiness', httpGet: { path: '/readyz', port: port }, periodSeconds: 10, timeoutSeconds: 10 }
          ]
        }
      ]
      volumes: [
        {
          name: 'data'
          storageType: 'AzureFile'
          storageName: platform.outputs.storageName
          // SMB takes owners and modes from the mount. These are the image's user.
          mountOptions: 'uid=10001,gid=10001,dir_mode=0700,file_mode=0600'
        }
      ]
    }
  }
}

resource bot 'Microsoft.BotService/botServices@2022-09-15' = {
  name: uniqueName
  location: 'global'
  kind: 'azurebot'
  sku: { name: 'F0' }
  properties: {
    displayName: 'Sheetmate'
    endpoint: '${publicUrl}/api/messages'
    msaAppId: appId
    msaAppType: 'SingleTenant'
    #disable-next-line use-resource-id-functions // A tenant id is no resource id.
    msaAppTenantId: tenant().tenantId
  }

  resource teams 'channels' = {
    name: 'MsTeamsChannel'
    location: 'global'
    properties: {
      channelName: 'MsTeamsChannel'
      properties: { isEnabled: true }
    }
  }
}

output publicUrl string = publicUrl

@description('The managed identity, as the app registration must name it.')
output principalId string = identity.properties.principalId
